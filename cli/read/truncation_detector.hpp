#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "base/av.hpp"
#include "base/damage_log.hpp"

namespace gpuscale::cli {

// Tells by its packets a file that is cut short from one that is whole. Demuxers report both as the
// end.
class TruncationDetector {
 public:
  // Must be shown every packet as it is demuxed, with its time_base set.
  void watch(const AVPacket& packet, const AVCodecParameters& stream, bool is_the_video);

  // For a demuxer that has searched in vain for its next packet, and will search on.
  void lose_sync(int64_t position) { lost_sync_position_ = position; }

  // Once the demuxer has ended: what shows that there should have been more, or an empty string.
  [[nodiscard]] std::string find(const AVFormatContext& file, AVStream& video,
                                 const DamageLog::Fault& latest_fault, bool ends_oddly) const;

 private:
  [[nodiscard]] bool lacks_declared_time(const AVFormatContext& file, const AVStream& video) const;

  // Of the video.
  int64_t latest_position_ = -1;
  int64_t end_position_ = 0;
  int64_t latest_time_ = 0;
  int64_t packets_ = 0;

  std::map<int, bool> ends_in_zeros_;  // by stream
  int64_t lost_sync_position_ = -1;
  int64_t end_time_ = 0;  // of any stream, in microseconds
};

}  // namespace gpuscale::cli
