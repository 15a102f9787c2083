#pragma once

#include <string>

#include "base/av.hpp"

namespace gpuscale::cli {

// Puts HDR10's mastering display and light levels into each keyframe that NVENC makes. FFmpeg does
// so only if it was built with NVENC's headers of 13.0 or later, and never in H.264.
class StaticHdrWriter {
 public:
  // What the encoder is not to be given, lest it be there twice.
  static bool writes(AVFrameSideDataType type) {
    return type == AV_FRAME_DATA_MASTERING_DISPLAY_METADATA ||
           type == AV_FRAME_DATA_CONTENT_LIGHT_LEVEL;
  }

  // For an encoder that is open. It adds the same for the container.
  StaticHdrWriter(AVCodecContext& encoder, const AVFrame& first);

  void add_to(AVPacket& packet) const;

 private:
  AVCodecID codec_;
  std::string units_;
};

}  // namespace gpuscale::cli
