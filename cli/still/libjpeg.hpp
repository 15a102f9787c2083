#pragma once

#include <array>
#include <csetjmp>
#include <cstdio>
#include <string>
#include <utility>

#include "base/av.hpp"

// It needs <cstdio> first.
#include <jpeglib.h>

namespace gpuscale::cli {

// Owns a decompressor, and turns its errors into exceptions.
class Libjpeg {
 public:
  explicit Libjpeg(std::string failure) : failure_(std::move(failure)) {
    info_.err = jpeg_std_error(&errors_);
    info_.client_data = this;
    errors_.error_exit = [](j_common_ptr info) {
      std::longjmp(static_cast<Libjpeg*>(info->client_data)->escape_, 1);
    };
    errors_.output_message = [](j_common_ptr info) {
      info->err->format_message(info, static_cast<Libjpeg*>(info->client_data)->warning_.data());
    };
    call([](j_decompress_ptr info) { jpeg_create_decompress(info); });
  }

  Libjpeg(const Libjpeg&) = delete;
  Libjpeg& operator=(const Libjpeg&) = delete;
  ~Libjpeg() { jpeg_destroy(reinterpret_cast<j_common_ptr>(&info_)); }

  // libjpeg leaves by longjmp, so `calls` must own nothing.
  template <class Calls>
  void call(const Calls& calls) {
    if (setjmp(escape_) == 0) return static_cast<void>(calls(&info_));
    std::array<char, JMSG_LENGTH_MAX> message{};
    errors_.format_message(reinterpret_cast<j_common_ptr>(&info_), message.data());
    throw AvError(failure_, message.data(), AVERROR_INVALIDDATA);
  }

  [[nodiscard]] const jpeg_decompress_struct& info() const { return info_; }

  // The first since the last call, or an empty string.
  std::string take_warning() {
    errors_.num_warnings = 0;
    return std::exchange(warning_, {}).data();
  }

 private:
  std::string failure_;
  jpeg_decompress_struct info_{};
  jpeg_error_mgr errors_{};
  std::jmp_buf escape_{};
  std::array<char, JMSG_LENGTH_MAX> warning_{};
};

}  // namespace gpuscale::cli
