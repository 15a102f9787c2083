#include "converter.hpp"

#include <vector>

namespace gpuscale::cli {

PixelFormat pixel_format_of(const AVFrame& frame) {
  return {static_cast<AVPixelFormat>(frame.format), frame.colorspace, frame.color_range};
}

bool is_rgb(AVPixelFormat layout) {
  return (av_pix_fmt_desc_get(layout)->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) != 0;
}

AVPixelFormat closest_layout(std::span<const AVPixelFormat> candidates, AVPixelFormat layout) {
  std::vector<AVPixelFormat> list;
  for (const AVPixelFormat candidate : candidates) {
    // The yuvj names would force full range on a source that lacks it.
    const bool implies_range = std::string_view(av_get_pix_fmt_name(candidate)).starts_with("yuvj");
    if (!implies_range && sws_test_format(candidate, 1) != 0) list.push_back(candidate);
  }
  list.push_back(AV_PIX_FMT_NONE);

  const bool has_alpha = (av_pix_fmt_desc_get(layout)->flags & AV_PIX_FMT_FLAG_ALPHA) != 0;
  const AVPixelFormat closest =
      avcodec_find_best_pix_fmt_of_list(list.data(), layout, has_alpha ? 1 : 0, nullptr);
  if (closest == AV_PIX_FMT_NONE) {
    throw AvError(std::string("no usable pixel format can hold ") + av_get_pix_fmt_name(layout));
  }
  return closest;
}

PixelFormat with_layout(const PixelFormat& source, AVPixelFormat layout) {
  if (is_rgb(layout) == is_rgb(source.layout)) return {layout, source.matrix, source.range};
  if (is_rgb(layout)) return {layout, AVCOL_SPC_RGB, AVCOL_RANGE_JPEG};
  return {layout, AVCOL_SPC_BT709, AVCOL_RANGE_MPEG};
}

Converter::Converter() : context_(allocated(sws_alloc_context())) {
  context_->flags = SWS_BICUBIC | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT | SWS_FULL_CHR_H_INP;
}

Frame Converter::convert(Frame source, const PixelFormat& format) {
  if (pixel_format_of(*source) == format) return source;

  const std::string failure = std::string("cannot convert ") +
                              av_get_pix_fmt_name(pixel_format_of(*source).layout) + " to " +
                              av_get_pix_fmt_name(format.layout);
  Frame output = make_frame(format.layout, source->width, source->height);
  check(av_frame_copy_props(output.get(), source.get()), failure);
  output->colorspace = format.matrix;
  output->color_range = format.range;
  check(sws_scale_frame(context_.get(), output.get(), source.get()), failure);
  return output;
}

}  // namespace gpuscale::cli
