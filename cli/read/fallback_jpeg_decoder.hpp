#pragma once

#include <string>

#include "base/av.hpp"
#include "base/options.hpp"
#include "read/input.hpp"

namespace gpuscale::cli {

// Decodes what the core does not, such as 12-bit and lossless JPEG, with libavcodec.
class FallbackJpegDecoder {
 public:
  FallbackJpegDecoder(const VideoStream& stream, const Options& options, std::string failure);

  // Throws AvError for a damaged picture. With `lenient` it sets `damage` instead, if it can.
  Frame decode(const AVPacket& packet, std::string& damage);

 private:
  Frame attempt(const AVPacket& packet, int error_recognition);

  std::string failure_;
  bool lenient_;
  CodecContext context_;
};

}  // namespace gpuscale::cli
