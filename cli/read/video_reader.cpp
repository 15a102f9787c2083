#include "read/video_reader.hpp"

#include <algorithm>
#include <utility>

#include "base/layouts.hpp"
#include "read/av_decoder.hpp"

namespace gpuscale::cli {

VideoReader::VideoReader(Input& input, ThreadResources& resources, const Callbacks& callbacks)
    : input_(input),
      next_pts_(av_rescale_q(-input.excerpt().start, AV_TIME_BASE_Q, input.video().time_base)) {
  if (input.video().parameters->codec_id == AV_CODEC_ID_MJPEG) {
    decoder_ =
        std::make_unique<CoreJpegDecoder>(input, resources, callbacks.wants_rgb, callbacks.warn);
  } else {
    decoder_ = std::make_unique<AvDecoder>(input, resources.cuda_device());
  }
}

void VideoReader::decode(Packet packet, const Decoder::Sink& sink) {
  const bool ends = !packet;
  if (packet && (packet->flags & AV_PKT_FLAG_DISCARD) == 0) {
    latest_packet_pts_ = std::max({latest_packet_pts_, packet->pts, packet->dts});
  }
  decoder_->decode(std::move(packet), [&](Frame frame) {
    has_decoded_ = true;
    input_.complete_tags(*frame);
    complete_times(*frame);
    sink(unpacker_.make_readable(std::move(frame)));
  });
  if (ends) check_recovery();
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
  return latest.format == AV_PIX_FMT_CUDA ? decoder_->stream_layout() : layout_of(latest);
}

// A raw stream has no times, and the last frames of an AVI lack theirs.
void VideoReader::complete_times(AVFrame& frame) {
  if (frame.duration <= 0) {
    frame.duration = av_rescale_q(1, av_inv_q(input_.video().frame_rate), frame.time_base);
  }
  if (frame.pts == AV_NOPTS_VALUE) frame.pts = next_pts_;
  next_pts_ = frame.pts + frame.duration;
}

}  // namespace gpuscale::cli
