#include "read/input.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/interrupt.hpp"
#include "read/declarations.hpp"

namespace gpuscale::cli {
namespace {

bool has_separate_alpha(const AVStream& stream) {
  const AVCodecID codec = stream.codecpar->codec_id;
  const AVDictionaryEntry* mode = av_dict_get(stream.metadata, "alpha_mode", nullptr, 0);
  return (codec == AV_CODEC_ID_VP8 || codec == AV_CODEC_ID_VP9) && mode != nullptr &&
         std::string_view(mode->value) == "1";
}

AVRational frame_rate_of(AVFormatContext* context, AVStream* stream) {
  constexpr AVRational kWhenUnknown = {25, 1};
  const AVRational rate = av_guess_frame_rate(context, stream, nullptr);
  return rate.num > 0 && rate.den > 0 ? rate : kWhenUnknown;
}

AVStream& video_of(const Demuxer& demuxer) {
  return demuxer.streams().stream_of(demuxer.streams().video());
}

VideoStream describe_video(const Demuxer& demuxer) {
  AVStream& stream = video_of(demuxer);
  return {demuxer.streams().video(), copy_of(*stream.codecpar), stream.time_base,
          frame_rate_of(&demuxer.context(), &stream), has_separate_alpha(stream)};
}

}  // namespace

Input::Input(const std::filesystem::path& path, Options options, const Selection& selection)
    : name_(path == "-" ? "standard input" : path.string()),
      failure_("cannot read " + name_),
      options_(std::move(options)),
      excerpt_(selection.excerpt),
      demuxer_(path, name_, options_, selection.programme, selection.wants_film, damage_),
      tags_(video_of(demuxer_)),
      video_(describe_video(demuxer_)),
      may_gain_tracks_(is_broadcast(header()) || (header().ctx_flags & AVFMTCTX_NOHEADER) != 0),
      lead_in_(video_.index) {
  if (still() != nullptr) {
    if (!still()->header().delays.empty()) play_count_ = still()->header().play_count;
  } else if (is_picture()) {
    if (const AVPacket* picture = demuxer_.peek_video()) measure(*picture);
  } else if (is_type(header(), kAnimations)) {
    constexpr int64_t kHeadBytes = 1 << 20;
    play_count_ = find_play_count(header().iformat->name, demuxer_.file().bytes_at(0, kHeadBytes));
  }
  PixelLimit(options_).check(video_.parameters->width, video_.parameters->height, failure_);
  is_animation_ = play_count_ && demuxer_.peek_video(1) != nullptr;
  start_timeline();
}

void Input::measure(const AVPacket& picture) {
  if (!is_jpeg_file()) return measure_picture(picture, *video_.parameters);
  try {
    const gpuscale_jpeg_info info =
        read_jpeg_header({picture.data, static_cast<size_t>(picture.size)}, options_);
    video_.parameters->width = info.width;
    video_.parameters->height = info.height;
    if (info.progressive != 0)
      video_.parameters->profile = AV_PROFILE_MJPEG_HUFFMAN_PROGRESSIVE_DCT;
  } catch (const Error& error) {
    if (error.status() != GPUSCALE_ERROR_UNSUPPORTED) throw AvError(failure_ + ": " + error.what());
  }
}

void Input::start_timeline() {
  timeline_ = std::make_unique<Timeline>(demuxer_, video_.frame_rate, excerpt_);
  video_.start = timeline_->video_start();
  video_.length = timeline_->length();
  if (is_jpeg_file()) return;
  starts_midway_ = excerpt_.start != 0 && header().pb->seekable != 0 &&
                   (header().iformat->flags & AVFMT_NOTIMESTAMPS) == 0;
  if (!starts_midway_) return;
  timeline_->seek_to_start(failure_);
  for (Packet packet; (packet = read_placed()) && lead_in_.add(std::move(packet));)
    throw_if_interrupted();
  // A search lands in the middle of packets, and what lies before the excerpt does it no harm.
  damage_.take();
  damage_.take_latest_placed();
}

Packet Input::read() {
  if (!hastened_) return read_in_order();
  while (!is_far_ahead()) {
    Packet packet = read_in_order();
    if (packet && packet->stream_index == hastened_) return packet;
    if (packet) overtaken_bytes_ += memory_of(*packet);
    overtaken_.push_back(std::move(packet));
  }
  if (!overtaken_.front()) return nullptr;
  overtaken_bytes_ -= memory_of(*overtaken_.front());
  return take_front(overtaken_);
}

bool Input::is_far_ahead() const {
  constexpr int64_t kLead = int64_t{3} * AV_TIME_BASE;
  constexpr size_t kMostBytes = 64 << 20;
  if (overtaken_.empty()) return false;
  if (!overtaken_.back() || overtaken_bytes_ > kMostBytes) return true;
  const AVPacket& first = *overtaken_.front();
  const AVPacket& last = *overtaken_.back();
  return first.pts != AV_NOPTS_VALUE && last.pts != AV_NOPTS_VALUE &&
         microseconds(last.pts, last.time_base) - microseconds(first.pts, first.time_base) > kLead;
}

Packet Input::read_in_order() { return lead_in_.is_empty() ? read_placed() : lead_in_.pop(); }

Packet Input::read_placed() {
  while (!timeline_->has_ended()) {
    Packet packet = demuxer_.read();
    if (!packet && !demuxer_.shortfall().empty()) end_early(demuxer_.shortfall());
    if (!packet || is_jpeg_file() || timeline_->place(*packet)) return packet;
  }
  return nullptr;
}

void Input::end_early(const std::string& cause) {
  report_cut(name_, cause, is_lenient(options_), damage_);
}

}  // namespace gpuscale::cli
