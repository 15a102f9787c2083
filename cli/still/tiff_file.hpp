#pragma once

#include <tiffio.h>

#include <string>

#include "base/av.hpp"
#include "still/still_file.hpp"

namespace gpuscale::cli {

// libtiff's handle on a file's bytes or on a string, with its complaints.
class TiffFile {
 public:
  // Both must outlive it. get() is null if the header is bad.
  explicit TiffFile(const StillFile& input) : input_(&input) { open("rm"); }
  explicit TiffFile(std::string& output) : output_(&output) { open("w"); }

  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  [[nodiscard]] TIFF* get() const { return tiff_.get(); }

  // The first since the last call, or an empty string.
  std::string take_error() { return std::exchange(error_, {}); }
  std::string take_warning() { return std::exchange(warning_, {}); }

  // Whether libtiff had to make up an ExtraSamples tag, which it tells only by a warning.
  [[nodiscard]] bool has_unlisted_samples() const { return has_unlisted_samples_; }

  // The tag's own value, or its default, or else `absent`.
  template <class Value>
  [[nodiscard]] Value field(uint32_t tag, Value absent = {}) const {
    TIFFGetFieldDefaulted(get(), tag, &absent);
    return absent;
  }

  // For a tag that holds a count of bytes.
  [[nodiscard]] std::string_view bytes(uint32_t tag) const;

 private:
  void open(const char* mode);
  [[nodiscard]] int64_t size() const {
    return input_ != nullptr ? input_->size() : std::ssize(*output_);
  }
  tmsize_t read(std::span<char> buffer);
  tmsize_t write(std::string_view bytes);

  const StillFile* input_ = nullptr;
  std::string* output_ = nullptr;
  int64_t position_ = 0;
  std::string error_;
  std::string warning_;
  bool has_unlisted_samples_ = false;
  Owned<TIFF, TIFFClose> tiff_;
};

}  // namespace gpuscale::cli
