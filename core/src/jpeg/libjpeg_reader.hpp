// Owns a libjpeg decompressor, and turns its errors and warnings into exceptions.
#pragma once

#include <csetjmp>
#include <cstdio>

#include "jpeg/header.hpp"

// It needs <cstdio> first.
#include <jpeglib.h>

namespace gs::jpeg {

class LibjpegReader {
 public:
  // Unless `lenient`, the first sign of damage throws.
  LibjpegReader(Bytes file, bool lenient);
  ~LibjpegReader();
  LibjpegReader(const LibjpegReader&) = delete;
  LibjpegReader& operator=(const LibjpegReader&) = delete;

  // The only way to call libjpeg. It leaves by longjmp, so `calls` must own nothing.
  template <class Calls>
  void call(const Calls& calls) {
    if (setjmp(escape_) != 0) throw_failure();
    calls(&info_);
  }

  // Throws unless libjpeg sees the picture as `header` does.
  void read_header(const Header& header);

  // For when all scans have been read. A file may lack its end marker, but nothing before it.
  void check_is_whole();

  const jpeg_decompress_struct& info() const { return info_; }

  // The first damage that was let pass; empty if there was none.
  std::string damage() const;

  // The file as far as it was read without an error.
  Bytes sound_part() const { return file_.first(sound_bytes_); }

 private:
  static LibjpegReader& owner(j_common_ptr info) {
    return *static_cast<LibjpegReader*>(info->client_data);
  }

  void provide_source();
  void note_message();
  void note_warning();
  void note_progress();
  [[noreturn]] void throw_failure() const;

  Bytes file_;
  bool lenient_;
  bool ran_dry_ = false;
  size_t sound_bytes_ = 0;
  int message_code_ = 0;
  char message_[JMSG_LENGTH_MAX] = {};

  jpeg_decompress_struct info_{};
  jpeg_error_mgr errors_{};
  jpeg_source_mgr source_{};
  jpeg_progress_mgr progress_{};
  std::jmp_buf escape_{};
};

}  // namespace gs::jpeg
