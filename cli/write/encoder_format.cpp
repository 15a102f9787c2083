#include "write/encoder_format.hpp"

#include <algorithm>

#include "base/layouts.hpp"

namespace gpuscale::cli {
namespace {

std::vector<AVPixelFormat> accepted_layouts(const AVCodec& encoder) {
  // Y4M's "encoder" takes anything, and leaves it to the muxer to refuse.
  if (encoder.id == AV_CODEC_ID_WRAPPED_AVFRAME) {
    return {AV_PIX_FMT_GRAY8,  AV_PIX_FMT_YUV420P,   AV_PIX_FMT_YUV422P,   AV_PIX_FMT_YUV444P,
            AV_PIX_FMT_GRAY10, AV_PIX_FMT_YUV420P10, AV_PIX_FMT_YUV422P10, AV_PIX_FMT_YUV444P10,
            AV_PIX_FMT_GRAY12, AV_PIX_FMT_YUV420P12, AV_PIX_FMT_YUV422P12, AV_PIX_FMT_YUV444P12,
            AV_PIX_FMT_GRAY16, AV_PIX_FMT_YUV420P16, AV_PIX_FMT_YUV422P16, AV_PIX_FMT_YUV444P16};
  }
  // The palette is made from these.
  if (encoder.id == AV_CODEC_ID_GIF) return {AV_PIX_FMT_RGB24, AV_PIX_FMT_BGRA};
  if (is_nvenc(encoder)) return {AV_PIX_FMT_YUV420P, AV_PIX_FMT_YUV420P10, AV_PIX_FMT_YUV444P};
  const auto listed = supported<AVPixelFormat>(encoder, AV_CODEC_CONFIG_PIX_FORMAT);
  std::vector<AVPixelFormat> layouts(listed.begin(), listed.end());
  if (encoder.id == AV_CODEC_ID_VP9) {
    std::erase_if(layouts, [](AVPixelFormat layout) {  // these are experimental
      return has_flag(layout, AV_PIX_FMT_FLAG_ALPHA) && layout != AV_PIX_FMT_YUVA420P;
    });
  }
  return layouts.empty() ? writable_layouts() : layouts;
}

// The encoder swaps the bytes of 16-bit words itself.
AVPixelFormat in_core_byte_order(AVPixelFormat layout) {
  const bool swaps =
      has_flag(layout, AV_PIX_FMT_FLAG_BE) && !has_flag(layout, AV_PIX_FMT_FLAG_FLOAT);
  return swaps ? av_pix_fmt_swap_endianness(layout) : layout;
}

}  // namespace

std::vector<AVPixelFormat> encoder_layouts(const Container& container) {
  if (container.is_nothing()) return writable_layouts();
  if (container.still() != nullptr) return container.still()->layouts;
  const std::vector<AVPixelFormat> accepted = accepted_layouts(*container.video_encoder());
  const std::vector<AVPixelFormat>& writable = writable_layouts();
  std::vector<AVPixelFormat> layouts;
  for (const AVPixelFormat layout : accepted) {
    const AVPixelFormat ours = in_core_byte_order(layout);
    if (std::ranges::count(writable, ours) != 0 && std::ranges::count(layouts, ours) == 0) {
      layouts.push_back(ours);
    }
  }
  const bool would_lose_colour =
      std::ranges::all_of(layouts, is_grey) && !std::ranges::all_of(accepted, is_grey);
  return would_lose_colour ? std::vector<AVPixelFormat>() : layouts;
}

AVPixelFormat in_encoder_byte_order(const AVCodec& encoder, AVPixelFormat layout) {
  const bool takes_as_it_is = std::ranges::count(accepted_layouts(encoder), layout) != 0;
  return takes_as_it_is ? layout : av_pix_fmt_swap_endianness(layout);
}

bool can_subsample(const Container& container, AVPixelFormat layout,
                   const gpuscale_image& picture) {
  const AVCodecID codec = container.codec();
  if (!container.is_for_players() || codec == AV_CODEC_ID_VP9) return true;
  const AVPixFmtDescriptor& descriptor = *av_pix_fmt_desc_get(layout);
  const bool codes_fields =
      codec == AV_CODEC_ID_H264 && picture.fields != GPUSCALE_FIELDS_PROGRESSIVE;
  const int fields = codes_fields ? 2 : 1;
  return picture.width % (1 << descriptor.log2_chroma_w) == 0 &&
         picture.height % (fields << descriptor.log2_chroma_h) == 0;
}

bool takes_premultiplied(const Container& container) {
  return container.still() == nullptr &&
         std::ranges::count(
             supported<AVAlphaMode>(*container.video_encoder(), AV_CODEC_CONFIG_ALPHA_MODE),
             AVALPHA_MODE_PREMULTIPLIED) != 0;
}

}  // namespace gpuscale::cli
