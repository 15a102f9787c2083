#include "read/video_reader.hpp"

#include <algorithm>
#include <utility>

#include "base/layouts.hpp"
#include "read/av_decoder.hpp"
#include "read/nal_units.hpp"
#include "read/still_decoder.hpp"

namespace gpuscale::cli {
namespace {

// The bytes of a sequence header that have its size, and its profile and scan. Empty if it has
// none.
std::string mpeg2_sequence_of(const AVPacket& packet) {
  constexpr std::string_view kHeader("\0\0\1\xb3", 4);
  constexpr std::string_view kExtension("\0\0\1\xb5", 4);
  const std::string_view start(reinterpret_cast<const char*>(packet.data),
                               std::min(packet.size, 512));
  const size_t header = start.find(kHeader);
  const size_t extension = start.find(kExtension, header);
  if (extension == std::string_view::npos) return "";
  return std::string(start.substr(header + 4, 3)).append(start.substr(extension + 4, 2));
}

// The sequence parameter set that comes with an IDR picture. Empty if there is none.
std::string h264_sequence_of(const AVPacket& packet, const AVCodecParameters& stream) {
  enum { kIdr = 5, kSps = 7 };
  std::string sequence;
  for (const Bytes unit :
       split_nal_units({packet.data, static_cast<size_t>(packet.size)}, length_bytes_of(stream))) {
    if ((unit[0] & 0x1f) == kSps) sequence.assign(unit.begin(), unit.end());
    if ((unit[0] & 0x1f) == kIdr) return sequence;
  }
  return "";
}

}  // namespace

VideoReader::VideoReader(Input& input, ThreadResources& resources, const Callbacks& callbacks)
    : input_(input),
      resources_(resources),
      codec_(input.video().parameters->codec_id),
      next_pts_(av_rescale_q(-input.excerpt().start, AV_TIME_BASE_Q, input.video().time_base)) {
  if (input.still() != nullptr) {
    decoder_ = std::make_unique<StillDecoder>(input, resources, callbacks.threads);
  } else if (codec_ == AV_CODEC_ID_MJPEG) {
    decoder_ =
        std::make_unique<CoreJpegDecoder>(input, resources, callbacks.wants_rgb, callbacks.warn);
  } else {
    decoder_ = std::make_unique<AvDecoder>(input, codec_, resources.cuda_device());
  }
}

Decoder::Sink VideoReader::completing(const Decoder::Sink& sink) {
  return [this, &sink](Frame frame) {
    has_decoded_ = true;
    input_.complete_tags(*frame);
    complete_times(*frame);
    sink(unpacker_.make_readable(std::move(frame)));
  };
}

void VideoReader::decode(Packet packet, const Decoder::Sink& sink) {
  const bool ends = !packet;
  if (packet && (packet->flags & AV_PKT_FLAG_DISCARD) == 0) {
    latest_packet_pts_ = std::max({latest_packet_pts_, packet->pts, packet->dts});
  }
  const Decoder::Sink complete = completing(sink);
  if (packet && needs_new_decoder(*packet)) {
    decoder_->decode(nullptr, complete);
    input_.damage().note(take_damage());
    codec_ = codec_of(*packet, *input_.video().parameters);
    decoder_ = std::make_unique<AvDecoder>(input_, codec_, resources_.cuda_device());
  }
  decoder_->decode(std::move(packet), complete);
  if (!ends) return;
  check_recovery();
  if (!input_.ends_oddly()) return;
  if (const std::string fault = take_damage(); !fault.empty()) input_.end_early(fault);
}

// At a new sequence, MPEG-2's decoder forgets the frame that it was holding, and H.264's keeps the
// colour tags that the new one leaves out.
bool VideoReader::needs_new_decoder(const AVPacket& packet) {
  const AVCodecParameters& stream = *input_.video().parameters;
  if (codec_of(packet, stream) != codec_) return true;
  if ((packet.flags & AV_PKT_FLAG_KEY) == 0) return false;
  const std::string sequence = codec_ == AV_CODEC_ID_MPEG2VIDEO ? mpeg2_sequence_of(packet)
                               : codec_ == AV_CODEC_ID_H264 && codec_ == stream.codec_id
                                   ? h264_sequence_of(packet, stream)
                                   : "";
  if (sequence.empty()) return false;
  const std::string earlier = std::exchange(sequence_, sequence);
  return !earlier.empty() && earlier != sequence;
}

// Goes by times, because a decoder gives its errors and its frames late and out of order.
void VideoReader::check_recovery() {
  constexpr int kMostLostFrames = 3;
  const std::string& cause = decoder_->refusal();
  if (cause.empty()) return;
  if (!has_decoded_) {
    const std::string logged = take_damage();  // what a decoder's own threads say is only there
    throw AvError("cannot decode " + input_.name(), logged.empty() ? cause : logged,
                  AVERROR_INVALIDDATA);
  }
  const VideoStream& video = input_.video();
  const int64_t leeway = av_rescale_q(kMostLostFrames, av_inv_q(video.frame_rate), video.time_base);
  if (latest_packet_pts_ >= next_pts_ + leeway) {
    input_.end_early("its last frames cannot be decoded (" + cause + ')');
  }
}

AVPixelFormat VideoReader::software_layout(const AVFrame& latest) const {
  if (holds_ink(latest))
    return latest.format == AV_PIX_FMT_RGB0 ? AV_PIX_FMT_RGB24 : AV_PIX_FMT_RGB48;
  return latest.format == AV_PIX_FMT_CUDA ? decoder_->stream_layout() : layout_of(latest);
}

// Some files give their frames times in the order of decoding, and libavcodec then guesses better.
// But after a single bad time it would guess for all the rest.
bool VideoReader::are_times_unreliable(int64_t pts) {
  constexpr int64_t kFramesForEachFault = 16;
  ++timed_frames_;
  if (pts <= std::exchange(latest_pts_, pts)) ++times_out_of_order_;
  return times_out_of_order_ > 1 && times_out_of_order_ * kFramesForEachFault >= timed_frames_;
}

// A raw stream has no times, and the last frames of an AVI lack theirs.
void VideoReader::complete_times(AVFrame& frame) {
  if (frame.duration <= 0) {
    frame.duration = av_rescale_q(1, av_inv_q(input_.video().frame_rate), frame.time_base);
  }
  if (frame.pts == AV_NOPTS_VALUE || are_times_unreliable(frame.pts))
    frame.pts = frame.best_effort_timestamp;
  if (frame.pts == AV_NOPTS_VALUE) frame.pts = next_pts_;
  next_pts_ = frame.pts + frame.duration;
}

}  // namespace gpuscale::cli
