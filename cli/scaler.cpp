#include "scaler.hpp"

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "messages.hpp"

namespace gpuscale::cli {
namespace {

AVPixelFormat layout_of(const AVFrame& frame) {
  return gpuscale_av_layout(frame.format, frame.hw_frames_ctx);
}

PixelFormat closest_supported_format(const AVFrame& frame) {
  std::vector<AVPixelFormat> supported;
  while (gpuscale_av_format(supported.size()) != AV_PIX_FMT_NONE) {
    supported.push_back(gpuscale_av_format(supported.size()));
  }
  return with_layout(pixel_format_of(frame), closest_layout(supported, layout_of(frame)));
}

bool has_transparency(const AVFrame& frame) {
  if (frame.format != AV_PIX_FMT_PAL8) {
    return (av_pix_fmt_desc_get(layout_of(frame))->flags & AV_PIX_FMT_FLAG_ALPHA) != 0;
  }
  const std::span palette(reinterpret_cast<const uint32_t*>(frame.data[1]), AVPALETTE_COUNT);
  return std::ranges::any_of(palette, [](uint32_t argb) { return argb >> 24 != 0xff; });
}

}  // namespace

Scaler::Scaler(const Device& device, const Options& options)
    : options_(options),
      scaler_(allocated(gpuscale_av_scaler_create(nullptr, options.get(), device.get()))) {}

Frame Scaler::scale(Frame source) {
  if (gpuscale_av_supports(layout_of(*source)) == 0) {
    if (!first_output_ && has_transparency(*source)) print_warning("dropping the alpha channel");
    const PixelFormat supported = closest_supported_format(*source);
    source = converter_.convert(std::move(source), supported);
  }
  if (!first_output_) first_output_ = derive_output(gpuscale_av_describe(source.get()), options_);

  Frame output = make_frame(layout_of(*source), first_output_->width, first_output_->height);
  check(gpuscale_av_copy_props(output.get(), source.get()), "cannot copy a frame's tags");
  check(gpuscale_av_scaler_run(scaler_.get(), source.get(), output.get()), "cannot scale");
  return output;
}

}  // namespace gpuscale::cli
