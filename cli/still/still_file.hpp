#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace gpuscale::cli {

inline std::span<const uint8_t> bytes_of(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

inline std::string_view text_of(const void* bytes, size_t size) {
  return {static_cast<const char*>(bytes), size};
}

// The bytes of a picture file, which are read only as far as they are asked for.
class StillFile {
 public:
  // The descriptor must outlive it. `failure` starts the message of a read that fails.
  StillFile(int descriptor, int64_t size, std::string failure)
      : descriptor_(descriptor), size_(size), failure_(std::move(failure)) {}

  // For a pipe.
  explicit StillFile(std::string contents)
      : size_(std::ssize(contents)), contents_(std::move(contents)) {}

  [[nodiscard]] int64_t size() const { return size_; }

  // How many bytes there were, or -1.
  [[nodiscard]] int64_t read_at(int64_t position, std::span<char> buffer) const noexcept;

  std::string_view contents();

  // For a reader that looks at a few places of a large file.
  std::string_view mapped();

 private:
  int descriptor_ = -1;
  int64_t size_;
  std::string failure_;
  std::string contents_;
  std::shared_ptr<void> mapping_;
};

}  // namespace gpuscale::cli
