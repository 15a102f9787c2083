#include "read/truncation_detector.hpp"

#include <algorithm>
#include <array>
#include <string_view>

namespace gpuscale::cli {
namespace {

bool index_points_past_end(const AVFormatContext& file, AVStream& video, int64_t latest_position) {
  const AVIndexEntry* last =
      avformat_index_get_entry(&video, avformat_index_get_entries_count(&video) - 1);
  if (last == nullptr) return false;
  // A pipe has no size, but MP4's index has each frame's own position.
  if (file.pb->seekable == 0)
    return std::string_view(file.iformat->name).starts_with("mov,") && last->pos > latest_position;
  const int64_t size = avio_size(file.pb);
  return size > 0 && last->pos + last->size > size;
}

// An AVI's times count its frames. Those that repeat the one before have no packets.
bool lacks_counted_frames(const AVStream& video, int64_t latest_time, bool ends_oddly) {
  constexpr int64_t kCountInPipe = 1 << 30;
  const int64_t leeway =
      ends_oddly ? 1 : video.nb_frames / 10 + av_rescale_q(1, {1, 1}, video.time_base);
  return video.nb_frames < kCountInPipe && latest_time + leeway < video.nb_frames;
}

bool is_unwritten(const AVPacket& packet, const AVCodecParameters& stream) {
  constexpr size_t kFewestBytes = 8;
  constexpr size_t kMostPadding = 64;
  const std::string_view bytes(reinterpret_cast<const char*>(packet.data), packet.size);
  const size_t zeros = bytes.size() - (bytes.find_last_not_of('\0') + 1);
  // AV1 ends each unit with a one. Others may pad a frame with zeros.
  if (stream.codec_id == AV_CODEC_ID_AV1 && zeros > kMostPadding) return true;
  if (zeros != bytes.size() || zeros < kFewestBytes) return false;
  if (stream.codec_type == AVMEDIA_TYPE_AUDIO) {
    constexpr std::array kWithHeaders = {AV_CODEC_ID_AAC, AV_CODEC_ID_AC3, AV_CODEC_ID_EAC3,
                                         AV_CODEC_ID_MP3};
    return std::ranges::count(kWithHeaders, stream.codec_id) != 0;
  }
  // Pixels that are stored as they are may be zeros in RGB and in grey, but not in YUV.
  const AVCodecDescriptor* codec = avcodec_descriptor_get(stream.codec_id);
  const AVPixFmtDescriptor* layout = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(stream.format));
  return stream.codec_type == AVMEDIA_TYPE_VIDEO &&
         ((codec != nullptr && (codec->props & AV_CODEC_PROP_LOSSY) != 0) ||
          (layout != nullptr && layout->nb_components >= 3 &&
           (layout->flags & AV_PIX_FMT_FLAG_RGB) == 0));
}

}  // namespace

void TruncationDetector::watch(const AVPacket& packet, const AVCodecParameters& stream,
                               bool is_the_video) {
  if (const int64_t time = std::max(packet.pts, packet.dts); time != AV_NOPTS_VALUE)
    end_time_ = std::max(end_time_, microseconds(time + packet.duration, packet.time_base));
  ends_in_zeros_[packet.stream_index] = is_unwritten(packet, stream);
  if (!is_the_video) return;
  latest_position_ = std::max(latest_position_, packet.pos);
  end_position_ = packet.pos + packet.size;
  latest_time_ = std::max(latest_time_, packet.dts);
  ++packets_;
}

std::string TruncationDetector::find(const AVFormatContext& file, AVStream& video,
                                     const DamageLog::Fault& latest_fault, bool ends_oddly) const {
  const std::string_view type = file.iformat->name;
  // A recording of a broadcast stops anywhere, and never says how long it is.
  if (is_broadcast(file))
    return lost_sync_position_ > latest_position_ ? "what follows holds no packets" : "";
  if (latest_fault.position > latest_position_) return latest_fault.text;
  if (std::ranges::any_of(ends_in_zeros_, [](const auto& each) { return each.second; }))
    return "it ends in zeros, as an unfinished download does";

  if (type == "yuv4mpegpipe" && end_position_ != 0 && avio_tell(file.pb) > end_position_) {
    return "it ends within a frame";
  }
  const bool lacks_frames = type == "avi" ? lacks_counted_frames(video, latest_time_, ends_oddly)
                                          : lacks_declared_time(file, video);
  return lacks_frames || index_points_past_end(file, video, latest_position_)
             ? "its header lists more frames"
             : "";
}

// The longest stream is compared, because the video may end before the others.
bool TruncationDetector::lacks_declared_time(const AVFormatContext& file,
                                             const AVStream& video) const {
  const std::string_view type = file.iformat->name;
  if (file.duration <= 0 || file.duration_estimation_method != AVFMT_DURATION_FROM_STREAM)
    return false;
  // MXF counts its frames. The others' writers are less exact.
  if (type == "mxf") return end_time_ + microseconds(1, video.time_base) / 2 < file.duration;
  const bool declares = type == "rm" || type.starts_with("matroska");
  return declares &&
         end_time_ + std::max<int64_t>(AV_TIME_BASE,
                                       end_time_ / std::max<int64_t>(packets_ - 1, 1) * 2) <
             file.duration;
}

}  // namespace gpuscale::cli
