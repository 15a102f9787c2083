#include "encoder_format.hpp"

#include <algorithm>
#include <vector>

namespace gpuscale::cli {
namespace {

// Empty if the encoder takes anything.
std::vector<AVPixelFormat> accepted_layouts(const AVCodec& encoder) {
  // Y4M's "encoder" takes anything, and leaves it to the muxer to refuse.
  if (encoder.id == AV_CODEC_ID_WRAPPED_AVFRAME) {
    return {AV_PIX_FMT_GRAY8,  AV_PIX_FMT_YUV420P,   AV_PIX_FMT_YUV422P,   AV_PIX_FMT_YUV444P,
            AV_PIX_FMT_GRAY10, AV_PIX_FMT_YUV420P10, AV_PIX_FMT_YUV422P10, AV_PIX_FMT_YUV444P10,
            AV_PIX_FMT_GRAY12, AV_PIX_FMT_YUV420P12, AV_PIX_FMT_YUV422P12, AV_PIX_FMT_YUV444P12,
            AV_PIX_FMT_GRAY16, AV_PIX_FMT_YUV420P16, AV_PIX_FMT_YUV422P16, AV_PIX_FMT_YUV444P16};
  }
  const void* list = nullptr;
  int count = 0;
  check(
      avcodec_get_supported_config(nullptr, &encoder, AV_CODEC_CONFIG_PIX_FORMAT, 0, &list, &count),
      "cannot list the encoder's formats");
  const auto* layouts = static_cast<const AVPixelFormat*>(list);
  return {layouts, layouts + count};
}

bool subsampling_divides(AVPixelFormat layout, const AVFrame& frame) {
  const AVPixFmtDescriptor& descriptor = *av_pix_fmt_desc_get(layout);
  return frame.width % (1 << descriptor.log2_chroma_w) == 0 &&
         frame.height % (1 << descriptor.log2_chroma_h) == 0;
}

AVPixelFormat choose_layout(const AVCodec& encoder, const AVFrame& frame, AVPixelFormat wanted) {
  std::vector<AVPixelFormat> accepted = accepted_layouts(encoder);
  if (accepted.empty()) return wanted;

  // H.264 cannot subsample an odd side, and a size that was asked for is kept.
  if (encoder.id == AV_CODEC_ID_H264) {
    std::erase_if(accepted,
                  [&](AVPixelFormat layout) { return !subsampling_divides(layout, frame); });
  }
  const AVPixelFormat present = pixel_format_of(frame).layout;
  // Few players show video in RGB or 4:4:4.
  if (is_rgb(present) && (encoder.id == AV_CODEC_ID_H264 || encoder.id == AV_CODEC_ID_VP9)) {
    return closest_layout(accepted, AV_PIX_FMT_YUV420P);
  }
  return std::ranges::count(accepted, present) != 0 ? present : closest_layout(accepted, wanted);
}

}  // namespace

PixelFormat choose_encoder_format(const AVCodec& encoder, const AVFrame& frame,
                                  AVPixelFormat stream_layout) {
  const PixelFormat format =
      with_layout(pixel_format_of(frame), choose_layout(encoder, frame, stream_layout));
  // These have no tags: their standards fix the matrix and the range.
  if (encoder.id == AV_CODEC_ID_MJPEG) return {format.layout, AVCOL_SPC_BT470BG, AVCOL_RANGE_JPEG};
  if (encoder.id == AV_CODEC_ID_WEBP && !is_rgb(format.layout)) {
    return {format.layout, AVCOL_SPC_BT470BG, AVCOL_RANGE_MPEG};
  }
  return format;
}

}  // namespace gpuscale::cli
