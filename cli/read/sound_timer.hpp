#pragma once

#include <cstdint>
#include <map>

#include "base/av.hpp"

namespace gpuscale::cli {

// The parameters with all that decoding a packet shows. Null if it cannot be decoded.
Parameters describe_sound(const AVCodecParameters& stream, const AVPacket& packet);

// Gives each packet of sound its time and its length. A demuxer cannot do that for a stream that it
// has not probed: only one packet in several then has a time.
class SoundTimer {
 public:
  // The packet's stream_index is still the demuxer's, and its time_base must be set.
  void complete(AVPacket& packet, const AVCodecParameters& stream);

 private:
  struct Clock {
    int64_t start = AV_NOPTS_VALUE;  // the latest time that a packet had
    int64_t samples = 0;             // since then
    int frame_size = 0;
    int sample_rate = 0;
  };

  std::map<int, Clock> clocks_;  // by stream
};

}  // namespace gpuscale::cli
