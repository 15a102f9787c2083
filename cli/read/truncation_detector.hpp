#pragma once

#include <cstdint>
#include <string>

#include "base/av.hpp"
#include "base/damage_log.hpp"

namespace gpuscale::cli {

// Tells a file that is cut short from one that is whole. Demuxers report both as the end.
class TruncationDetector {
 public:
  // Must be shown every packet of the video, as it is demuxed.
  void watch(const AVPacket& packet);

  // For a demuxer that has searched in vain for its next packet, and will search on.
  void lose_sync(int64_t position) { lost_sync_position_ = position; }

  // Once the demuxer has ended: what shows that there should have been more, or an empty string.
  [[nodiscard]] std::string find(const AVFormatContext& file, int video,
                                 const DamageLog::Fault& latest_fault) const;

 private:
  int64_t latest_position_ = -1;
  int64_t lost_sync_position_ = -1;
  int64_t end_position_ = 0;
  int64_t latest_time_ = 0;
};

}  // namespace gpuscale::cli
