#include "read/truncation_detector.hpp"

#include <algorithm>
#include <string_view>

namespace gpuscale::cli {
namespace {

bool index_points_past_end(const AVFormatContext& file, AVStream& video) {
  const AVIndexEntry* last =
      avformat_index_get_entry(&video, avformat_index_get_entries_count(&video) - 1);
  const int64_t size = file.pb->seekable != 0 ? avio_size(file.pb) : 0;
  return last != nullptr && size > 0 && last->pos + last->size > size;
}

// An AVI's times count its frames. Those that repeat the one before have no packets.
bool lacks_counted_frames(const AVStream& video, int64_t latest_time) {
  constexpr int64_t kCountInPipe = 1 << 30;
  const int64_t leeway = video.nb_frames / 10 + av_rescale_q(1, {1, 1}, video.time_base);
  return video.nb_frames < kCountInPipe && latest_time + leeway < video.nb_frames;
}

}  // namespace

void TruncationDetector::watch(const AVPacket& packet) {
  latest_position_ = std::max(latest_position_, packet.pos);
  end_position_ = packet.pos + packet.size;
  latest_time_ = std::max(latest_time_, packet.dts);
}

std::string TruncationDetector::find(const AVFormatContext& file, int video,
                                     const DamageLog::Fault& latest_fault) const {
  // A recording of a broadcast stops anywhere, and never says how long it is.
  if ((file.iformat->flags & AVFMT_TS_DISCONT) != 0) {
    return lost_sync_position_ > latest_position_ ? "what follows holds no packets" : "";
  }
  if (latest_fault.position > latest_position_) return latest_fault.text;

  const std::string_view type = file.iformat->name;
  AVStream& stream = *file.streams[video];
  if (type == "yuv4mpegpipe" && end_position_ != 0 && avio_tell(file.pb) > end_position_) {
    return "it ends within a frame";
  }
  const bool lacks_frames = type == "avi" && lacks_counted_frames(stream, latest_time_);
  return lacks_frames || index_points_past_end(file, stream) ? "its header lists more frames" : "";
}

}  // namespace gpuscale::cli
