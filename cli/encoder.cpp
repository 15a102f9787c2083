#include "encoder.hpp"

extern "C" {
#include <libavutil/bswap.h>
#include <libavutil/opt.h>
}

#include <algorithm>
#include <gpuscale/gpuscale.hpp>
#include <span>
#include <utility>
#include <vector>

#include "encoder_format.hpp"
#include "icc_profile.hpp"
#include "jpeg_orientation.hpp"
#include "layouts.hpp"

namespace gpuscale::cli {
namespace {

constexpr const char* kFailure = "cannot encode the video";

// High enough not to undo a careful resize. The encoders' own defaults aim at small files.
const char* quality_options(const AVCodec& encoder) {
  switch (encoder.id) {
    case AV_CODEC_ID_H264:
      return "crf=18";
    case AV_CODEC_ID_VP9:
      return "crf=28:b=0:row-mt=1:cpu-used=4";
    case AV_CODEC_ID_WEBP:
      return "quality=90";
    case AV_CODEC_ID_MJPEG:
    case AV_CODEC_ID_MPEG1VIDEO:
    case AV_CODEC_ID_MPEG2VIDEO:
    case AV_CODEC_ID_MPEG4:
      return "qmin=2:qmax=2";
    default:
      return "";
  }
}

// For the types that store 16-bit samples big-endian, such as PNG.
void swap_bytes(AVFrame& frame) {
  const std::vector<gpuscale_plane_size> planes = plane_sizes(gpuscale_av_describe(&frame));
  for (size_t plane = 0; plane < planes.size(); ++plane) {
    const std::span words(reinterpret_cast<uint16_t*>(frame.data[plane]),
                          planes[plane].rows * frame.linesize[plane] / sizeof(uint16_t));
    for (uint16_t& word : words) word = av_bswap16(word);
  }
  frame.format = av_pix_fmt_swap_endianness(layout_of(frame));
}

void add_missing_metadata(AVPacket& packet, const AVCodecContext& encoder) {
  const auto find = [&](AVFrameSideDataType type) {
    return av_frame_side_data_get(encoder.decoded_side_data, encoder.nb_decoded_side_data, type);
  };
  const AVFrameSideData* rotation = find(AV_FRAME_DATA_DISPLAYMATRIX);
  if (rotation && encoder.codec_id == AV_CODEC_ID_MJPEG) add_jpeg_orientation(packet, *rotation);
  if (const AVFrameSideData* profile = find(AV_FRAME_DATA_ICC_PROFILE)) {
    add_icc_profile(packet, encoder.codec_id, *profile);
  }
}

}  // namespace

Encoder::Encoder(const Container& container, const AVFrame& first, AVRational frame_rate)
    : context_(allocated(avcodec_alloc_context3(&container.video_encoder()))) {
  describe_stream(first);
  if (!container.is_picture()) describe_fields(first);
  const int muxer_flags = container.muxer().flags;
  context_->framerate = frame_rate;
  context_->time_base =
      (muxer_flags & AVFMT_VARIABLE_FPS) != 0 ? first.time_base : av_inv_q(frame_rate);
  context_->flags |= AV_CODEC_FLAG_FRAME_DURATION;
  if ((muxer_flags & AVFMT_GLOBALHEADER) != 0) context_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  context_->thread_count = container.is_picture() ? 1 : 0;
  check(av_set_options_string(context_.get(), quality_options(*context_->codec), "=", ":"),
        kFailure);
  check(avcodec_open2(context_.get(), nullptr, nullptr), kFailure);
}

void Encoder::encode(Frame frame, const Sink& sink) {
  if (frame) {
    if (frame->format != context_->pix_fmt) swap_bytes(*frame);
    frame->pict_type = AV_PICTURE_TYPE_NONE;  // or the source's frame types would be forced
    set_timestamps(*frame);
  }
  check(avcodec_send_frame(context_.get(), frame.get()), kFailure);

  while (true) {
    Packet packet = make_packet();
    const int result = avcodec_receive_packet(context_.get(), packet.get());
    if (result == AVERROR(EAGAIN) || result == AVERROR_EOF) return;
    check(result, kFailure);
    add_missing_metadata(*packet, *context_);
    packet->time_base = context_->time_base;
    sink(std::move(packet));
  }
}

void Encoder::describe_stream(const AVFrame& first) {
  context_->width = first.width;
  context_->height = first.height;
  context_->sample_aspect_ratio = first.sample_aspect_ratio;
  context_->pix_fmt = in_encoder_byte_order(*context_->codec, layout_of(first));
  context_->colorspace = first.colorspace;
  context_->color_range = first.color_range;
  context_->color_primaries = first.color_primaries;
  context_->color_trc = first.color_trc;
  context_->chroma_sample_location = first.chroma_location;
  context_->alpha_mode = first.alpha_mode;

  // Rotation and HDR metadata reach the container from here.
  for (const AVFrameSideData* data : std::span(first.side_data, first.nb_side_data)) {
    if ((av_frame_side_data_desc(data->type)->props & AV_SIDE_DATA_PROP_GLOBAL) == 0) continue;
    check(av_frame_side_data_clone(&context_->decoded_side_data, &context_->nb_decoded_side_data,
                                   data, AV_FRAME_SIDE_DATA_FLAG_UNIQUE),
          kFailure);
  }
}

void Encoder::describe_fields(const AVFrame& first) {
  if ((first.flags & AV_FRAME_FLAG_INTERLACED) == 0) {
    context_->field_order = AV_FIELD_PROGRESSIVE;
    return;
  }
  context_->field_order =
      (first.flags & AV_FRAME_FLAG_TOP_FIELD_FIRST) != 0 ? AV_FIELD_TB : AV_FIELD_BT;
  // Some other encoders refuse these flags.
  if (context_->codec_id == AV_CODEC_ID_H264 || context_->codec_id == AV_CODEC_ID_MPEG2VIDEO) {
    context_->flags |= AV_CODEC_FLAG_INTERLACED_DCT | AV_CODEC_FLAG_INTERLACED_ME;
  }
}

// A timestamp that is missing or runs backwards, as in raw or joined streams, is made up.
void Encoder::set_timestamps(AVFrame& frame) {
  const AVRational time_base = context_->time_base;
  const int64_t duration = frame.duration > 0
                               ? av_rescale_q(frame.duration, frame.time_base, time_base)
                               : av_rescale_q(1, av_inv_q(context_->framerate), time_base);
  int64_t pts =
      frame.pts == AV_NOPTS_VALUE ? next_pts_ : av_rescale_q(frame.pts, frame.time_base, time_base);
  if (last_pts_ && pts <= *last_pts_) pts = next_pts_;

  frame.pts = pts;
  frame.duration = std::max<int64_t>(duration, 1);
  frame.time_base = time_base;
  last_pts_ = pts;
  next_pts_ = pts + frame.duration;
}

}  // namespace gpuscale::cli
