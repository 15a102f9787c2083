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

// Pixels that are stored as they are may be zeros, and some codecs pad a frame with them. But none
// that compresses starts one so.
bool is_unwritten(const AVPacket& packet, const AVCodecParameters& stream) {
  constexpr int kFewestBytes = 8;
  const AVCodecDescriptor* codec = avcodec_descriptor_get(stream.codec_id);
  const std::string_view bytes(reinterpret_cast<const char*>(packet.data), packet.size);
  return codec != nullptr && (codec->props & AV_CODEC_PROP_LOSSY) != 0 &&
         packet.size >= kFewestBytes && bytes.find_first_not_of('\0') == std::string_view::npos;
}

}  // namespace

void TruncationDetector::watch(const AVPacket& packet, const AVCodecParameters& stream,
                               bool is_the_video) {
  if (const int64_t time = std::max(packet.pts, packet.dts); time != AV_NOPTS_VALUE)
    end_time_ = std::max(end_time_, microseconds(time + packet.duration, packet.time_base));
  if (!is_the_video) return;
  latest_position_ = std::max(latest_position_, packet.pos);
  end_position_ = packet.pos + packet.size;
  latest_time_ = std::max(latest_time_, packet.dts);
  ++packets_;
  ends_in_zeros_ = is_unwritten(packet, stream);
}

std::string TruncationDetector::find(const AVFormatContext& file, AVStream& video,
                                     const DamageLog::Fault& latest_fault) const {
  const std::string_view type = file.iformat->name;
  // A recording of a broadcast stops anywhere, and never says how long it is.
  if (is_broadcast(file))
    return lost_sync_position_ > latest_position_ ? "what follows holds no packets" : "";
  if (latest_fault.position > latest_position_) return latest_fault.text;
  if (ends_in_zeros_) return "it ends in zeros, as an unfinished download does";

  if ((type == "yuv4mpegpipe" || type == "dv") && end_position_ != 0 &&
      avio_tell(file.pb) > end_position_) {
    return "it ends within a frame";
  }
  const bool lacks_frames =
      type == "avi" ? lacks_counted_frames(video, latest_time_) : lacks_declared_time(file, video);
  return lacks_frames || index_points_past_end(file, video) ? "its header lists more frames" : "";
}

// The longest stream is compared, because the video may end before the others.
bool TruncationDetector::lacks_declared_time(const AVFormatContext& file,
                                             const AVStream& video) const {
  const std::string_view type = file.iformat->name;
  if (file.duration <= 0 || file.duration_estimation_method != AVFMT_DURATION_FROM_STREAM)
    return false;
  // MXF counts its frames. The others' writers are less exact.
  if (type == "mxf") return end_time_ + microseconds(1, video.time_base) / 2 < file.duration;
  const bool declares = type == "flv" || type == "rm" || type.starts_with("matroska");
  return declares &&
         end_time_ + std::max<int64_t>(AV_TIME_BASE,
                                       end_time_ / std::max<int64_t>(packets_ - 1, 1) * 2) <
             file.duration;
}

}  // namespace gpuscale::cli
