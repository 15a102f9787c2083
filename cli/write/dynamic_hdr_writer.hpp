#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "base/av.hpp"

namespace gpuscale::cli {

// Puts each frame's Dolby Vision 8 and HDR10+ metadata into its packet of HEVC. FFmpeg hands the
// encoders no HDR10+, and x265 takes only some profiles of Dolby Vision.
class DynamicHdrWriter {
 public:
  // For an encoder that is open. It adds the record that tells a container of Dolby Vision.
  DynamicHdrWriter(AVCodecContext& encoder, const AVFrame& first);

  // With the time that the encoder gets.
  void remember(const AVFrame& frame);
  void add_to(AVPacket& packet);

 private:
  // With their start codes.
  struct Units {
    std::string before_picture;
    std::string after_picture;
  };

  bool writes_dolby_vision_;
  std::map<int64_t, Units> waiting_;  // by the time to show the frame
};

}  // namespace gpuscale::cli
