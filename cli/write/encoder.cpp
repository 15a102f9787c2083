#include "write/encoder.hpp"

extern "C" {
#include <libavutil/bswap.h>
#include <libavutil/opt.h>
}

#include <algorithm>
#include <gpuscale/gpuscale.hpp>
#include <span>
#include <utility>
#include <vector>

#include "base/layouts.hpp"
#include "write/encoder_format.hpp"

namespace gpuscale::cli {
namespace {

// For the types that store 16-bit samples big-endian, such as PNG.
void swap_bytes(AVFrame& frame) {
  check(av_frame_make_writable(&frame), "cannot copy a frame");
  const std::vector<gpuscale_plane_size> planes = plane_sizes(gpuscale_av_describe(&frame));
  for (size_t plane = 0; plane < planes.size(); ++plane) {
    const std::span words(reinterpret_cast<uint16_t*>(frame.data[plane]),
                          planes[plane].rows * frame.linesize[plane] / sizeof(uint16_t));
    for (uint16_t& word : words) word = av_bswap16(word);
  }
  frame.format = av_pix_fmt_swap_endianness(layout_of(frame));
}

// For OpenEXR, whose colours are always multiplied by their alpha.
void premultiply(AVFrame& frame) {
  constexpr int kAlphaPlane = 3;
  check(av_frame_make_writable(&frame), "cannot copy a frame");
  const auto row = [&](int plane, ptrdiff_t y) {
    return std::span(reinterpret_cast<float*>(frame.data[plane] + y * frame.linesize[plane]),
                     frame.width);
  };
  for (int y = 0; y < frame.height; ++y) {
    for (int plane = 0; plane < kAlphaPlane; ++plane)
      std::ranges::transform(row(plane, y), row(kAlphaPlane, y), row(plane, y).begin(),
                             std::multiplies());
  }
  frame.alpha_mode = AVALPHA_MODE_PREMULTIPLIED;
}

// A palette for each frame, so that none has to wait for the whole film.
constexpr const char* kToPalette =
    "split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1";

// FFmpeg clears only after a frame that is itself transparent, so an opaque one would show through
// the next.
void clear_after_gif_frame(AVPacket& frame) {
  constexpr int kDisposalBits = 7 << 2;
  constexpr int kToBackground = 2 << 2;
  constexpr int kHasTransparent = 1;
  check(av_packet_make_writable(&frame), "cannot copy a frame");
  uint8_t* control = frame.data;
  // The first comes after the file's header, and perhaps a palette.
  if (control[0] == 'G') control += 13 + (control[10] >= 0x80 ? 3 * AVPALETTE_COUNT : 0);
  // Some readers clear to a colour unless the frame has a transparent one. palettegen's is last.
  if ((control[3] & kHasTransparent) == 0) control[6] = AVPALETTE_COUNT - 1;
  control[3] = (control[3] & ~kDisposalBits) | kToBackground | kHasTransparent;
}

bool is_svt_av1(const AVCodecContext& encoder) {
  return encoder.codec->name == std::string_view("libsvtav1");
}

// SVT-AV1 gives no reason of its own.
void check_size(const AVCodecContext& encoder, const std::string& failure) {
  constexpr int kShortestSide = 64;
  if (is_svt_av1(encoder) && std::min(encoder.width, encoder.height) < kShortestSide) {
    throw AvError(failure + ": it needs sides of at least " + std::to_string(kShortestSide));
  }
}

}  // namespace

Encoder::Encoder(const Container& container, const EncoderSettings& settings, const AVFrame& first,
                 AVRational frame_rate)
    : context_(allocated(avcodec_alloc_context3(container.video_encoder()))),
      failure_(std::string("cannot encode with ") + context_->codec->name),
      keyframes_(settings.keyframe_interval) {
  describe_stream(first);
  if (context_->codec_id == AV_CODEC_ID_GIF) {
    palette_maker_ = std::make_unique<FilterGraph>(first, kToPalette);
    context_->pix_fmt = AV_PIX_FMT_PAL8;
    clears_frames_ = has_flag(layout_of(first), AV_PIX_FMT_FLAG_ALPHA);
    if (clears_frames_) check(av_opt_set(context_->priv_data, "gifflags", "0", 0), failure_);
  }
  if (!container.is_picture()) describe_fields(first);
  context_->framerate = frame_rate;
  context_->time_base = container.needs_constant_rate() ? av_inv_q(frame_rate) : first.time_base;
  context_->flags |= AV_CODEC_FLAG_FRAME_DURATION;
  if ((container.muxer().flags & AVFMT_GLOBALHEADER) != 0) {
    context_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  }
  context_->thread_count = container.is_picture() ? 1 : 0;
  set_encoder_options(*context_, settings);
  check_size(*context_, failure_);
  check(avcodec_open2(context_.get(), nullptr, nullptr), failure_);
  if (is_nvenc(*context_->codec)) static_hdr_.emplace(*context_, first);
  if (context_->codec_id == AV_CODEC_ID_HEVC) dynamic_hdr_.emplace(*context_, first);
}

// SVT-AV1 1.4 never returns from closing if it has had no frame.
Encoder::~Encoder() {
  if (frames_ != 0 || !is_svt_av1(*context_)) return;
  const Frame blank(av_frame_alloc());
  if (!blank) return;
  blank->format = context_->pix_fmt;
  blank->width = context_->width;
  blank->height = context_->height;
  blank->pts = 0;
  if (av_frame_get_buffer(blank.get(), 0) < 0) return;
  std::fill_n(blank->buf[0]->data, blank->buf[0]->size, 0);
  avcodec_send_frame(context_.get(), blank.get());
}

void Encoder::encode(Frame frame, const Sink& sink) {
  if (!palette_maker_) return send(std::move(frame), sink);
  const bool ends = !frame;
  palette_maker_->push(std::move(frame));
  while (Frame indexed = palette_maker_->pull()) send(std::move(indexed), sink);
  if (ends) send(nullptr, sink);
}

void Encoder::send(Frame frame, const Sink& sink) {
  if (frame) {
    if (frame->format != context_->pix_fmt) swap_bytes(*frame);
    if (frame->alpha_mode != context_->alpha_mode && context_->codec_id == AV_CODEC_ID_EXR)
      premultiply(*frame);
    // x264 would apply a change of order to frames that it still holds.
    if (context_->field_order == AV_FIELD_TB) frame->flags |= AV_FRAME_FLAG_TOP_FIELD_FIRST;
    if (context_->field_order == AV_FIELD_BT) frame->flags &= ~AV_FRAME_FLAG_TOP_FIELD_FIRST;
    set_timestamps(*frame);
    if (dynamic_hdr_) dynamic_hdr_->remember(*frame);
    ++frames_;
    latest_duration_ = frame->duration;
    // Any other type would be the source's, and would be forced too.
    frame->pict_type =
        keyframes_.take(frame->pts, frame->time_base) ? AV_PICTURE_TYPE_I : AV_PICTURE_TYPE_NONE;
    frame->flags &= ~AV_FRAME_FLAG_KEY;
  }
  check(avcodec_send_frame(context_.get(), frame.get()), failure_);
  while (Packet packet = receive_packet(*context_, failure_)) {
    if (dynamic_hdr_) dynamic_hdr_->add_to(*packet);
    if (static_hdr_) static_hdr_->add_to(*packet);
    if (clears_frames_) clear_after_gif_frame(*packet);
    // With fewer frames than it could reorder, x265 leaves this undefined.
    if (frames_ <= 2 && context_->codec_id == AV_CODEC_ID_HEVC) packet->dts = packet->pts;
    if (packet->duration == 0) packet->duration = latest_duration_;  // as from SVT-AV1
    sink(std::move(packet));
  }
}

void Encoder::describe_stream(const AVFrame& first) {
  context_->width = first.width;
  context_->height = first.height;
  context_->sample_aspect_ratio = first.sample_aspect_ratio;
  if (first.format == AV_PIX_FMT_CUDA) {
    context_->pix_fmt = AV_PIX_FMT_CUDA;
    context_->hw_frames_ctx = allocated(av_buffer_ref(first.hw_frames_ctx));
  } else {
    context_->pix_fmt = in_encoder_byte_order(*context_->codec, layout_of(first));
  }
  context_->colorspace = first.colorspace;
  context_->color_range = first.color_range;
  context_->color_primaries = first.color_primaries;
  context_->color_trc = first.color_trc;
  context_->chroma_sample_location = first.chroma_location;
  const bool must_premultiply =
      context_->codec_id == AV_CODEC_ID_EXR && first.format == AV_PIX_FMT_GBRAPF32;
  context_->alpha_mode = must_premultiply ? AVALPHA_MODE_PREMULTIPLIED : first.alpha_mode;

  // Rotation and HDR metadata reach the container from here.
  for (const AVFrameSideData* data : std::span(first.side_data, first.nb_side_data)) {
    if ((av_frame_side_data_desc(data->type)->props & AV_SIDE_DATA_PROP_GLOBAL) == 0) continue;
    if (is_nvenc(*context_->codec) && StaticHdrWriter::writes(data->type)) continue;
    check(av_frame_side_data_clone(&context_->decoded_side_data, &context_->nb_decoded_side_data,
                                   data, AV_FRAME_SIDE_DATA_FLAG_UNIQUE),
          failure_);
  }
}

void Encoder::describe_fields(const AVFrame& first) {
  if (!is_interlaced(first)) {
    context_->field_order = AV_FIELD_PROGRESSIVE;
    return;
  }
  context_->field_order = is_top_field_first(first) ? AV_FIELD_TB : AV_FIELD_BT;
  // Some other encoders refuse these flags.
  if (context_->codec_id == AV_CODEC_ID_H264 || context_->codec_id == AV_CODEC_ID_MPEG2VIDEO) {
    context_->flags |= AV_CODEC_FLAG_INTERLACED_DCT | AV_CODEC_FLAG_INTERLACED_ME;
  }
  if (context_->codec_id == AV_CODEC_ID_PRORES) context_->flags |= AV_CODEC_FLAG_INTERLACED_DCT;
}

void Encoder::set_timestamps(AVFrame& frame) const {
  frame.pts = av_rescale_q(frame.pts, frame.time_base, context_->time_base);
  frame.duration =
      std::max<int64_t>(av_rescale_q(frame.duration, frame.time_base, context_->time_base), 1);
  frame.time_base = context_->time_base;
}

}  // namespace gpuscale::cli
