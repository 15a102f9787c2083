#pragma once

#include <cstdint>
#include <string>

#include "base/av.hpp"
#include "base/options.hpp"

namespace gpuscale::cli {

// The option max_pixels, for FFmpeg's decoders.
class PixelLimit {
 public:
  explicit PixelLimit(const Options& options)
      : pixels_(static_cast<int64_t>(number_of(options, "max_pixels"))) {}

  [[nodiscard]] bool allows(int width, int height) const {
    return int64_t{width} * height <= pixels_;
  }

  // Throws "`failure`: cause" for a picture over the limit.
  void check(int width, int height, std::string_view failure) const;

  // The same, if that is why libavcodec has logged `cause`.
  void check_cause(const std::string& cause, std::string_view failure) const;

  // For its own max_pixels, which it also holds against sizes that it has rounded up.
  [[nodiscard]] int64_t for_libavcodec() const;

 private:
  int64_t pixels_;
};

// Sets the size and the format from a picture's header, and decodes no pixel. They stay as they are
// if the header is bad.
void measure_picture(const AVPacket& picture, AVCodecParameters& stream);

}  // namespace gpuscale::cli
