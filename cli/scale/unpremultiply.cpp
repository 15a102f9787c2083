#include "scale/unpremultiply.hpp"

extern "C" {
#include "ffmpeg/tags.h"
}

#include <algorithm>
#include <cstdint>
#include <string>
#include <type_traits>

#include "base/layouts.hpp"

namespace gpuscale::cli {
namespace {

constexpr int kAlphaPlane = 3;

int depth_of(AVPixelFormat layout) { return av_pix_fmt_desc_get(layout)->comp[0].depth; }

// With a sample of each channel for each pixel.
std::string planar_format(AVPixelFormat source) {
  const std::string name = !is_rgb(source) && !is_grey(source) ? "yuva444p" : "gbrap";
  if (has_flag(source, AV_PIX_FMT_FLAG_FLOAT)) return name + "f32";
  return depth_of(source) == 8 ? name : name + std::to_string(depth_of(source));
}

// Of the job's options, it follows those that say how the source is to be read.
Frame in_full_planes(const AVFrame& source, const Options& of_job, const Device& cpu) {
  const AVPixelFormat layout = layout_of(source);
  Options options{{"dither", "none"}, {"format", planar_format(layout)}};
  for (const char* name :
       {"in_matrix", "in_range", "in_primaries", "in_transfer", "in_chroma_loc", "interlaced"}) {
    const gpuscale_value value = of_job.value(name);
    if (value.count != 0) options.set_numbers(name, {value.numbers[0]});
  }
  if (options.has("in_range") && !has_flag(layout, AV_PIX_FMT_FLAG_FLOAT))
    options.set_numbers("range", {number_of(options, "in_range")});
  const gpuscale_image image = gpuscale_av_describe(&source);
  const gpuscale_image full = derive_output(image, options);

  Frame planes = make_frame(av_get_pix_fmt(full.format), full.width, full.height);
  cpu.convert(image, gpuscale_av_locate(&source), full, gpuscale_av_locate(planes.get()), options);
  check(av_frame_copy_props(planes.get(), &source), "cannot copy a frame");
  planes->crop_left = planes->crop_right = planes->crop_top = planes->crop_bottom = 0;
  gpuscale_av_write_tags(planes.get(), layout_of(*planes), &full);
  return planes;
}

float black_of(const AVFrame& frame, int plane) {
  const int depth = depth_of(layout_of(frame));
  if (is_rgb(layout_of(frame))) return 0;
  if (plane != 0) return static_cast<float>(1 << (depth - 1));
  return frame.color_range == AVCOL_RANGE_JPEG ? 0 : static_cast<float>(16 << (depth - 8));
}

template <class Sample>
void divide_by_alpha(const AVFrame& frame) {
  const auto row_of = [&](int plane, ptrdiff_t y) {
    return reinterpret_cast<Sample*>(frame.data[plane] + y * frame.linesize[plane]);
  };
  float opaque = 1;
  if constexpr (std::is_integral_v<Sample>)
    opaque = static_cast<float>((1 << depth_of(layout_of(frame))) - 1);
  for (int plane = 0; plane < kAlphaPlane; ++plane) {
    const float black = black_of(frame, plane);
    for (int y = 0; y < frame.height; ++y) {
      Sample* colours = row_of(plane, y);
      const Sample* alphas = row_of(kAlphaPlane, y);
      for (int x = 0; x < frame.width; ++x) {
        if (!(alphas[x] > 0)) continue;
        const float straight = black + (colours[x] - black) * opaque / alphas[x];
        colours[x] = static_cast<Sample>(
            std::is_integral_v<Sample> ? std::clamp(straight + 0.5F, 0.0F, opaque) : straight);
      }
    }
  }
}

}  // namespace

Frame unpremultiply(const AVFrame& source, const Options& options, const Device& cpu) {
  Frame straight = in_full_planes(source, options, cpu);
  const AVPixelFormat layout = layout_of(*straight);
  const auto divide = has_flag(layout, AV_PIX_FMT_FLAG_FLOAT) ? divide_by_alpha<float>
                      : depth_of(layout) > 8                  ? divide_by_alpha<uint16_t>
                                                              : divide_by_alpha<uint8_t>;
  divide(*straight);
  straight->alpha_mode = AVALPHA_MODE_STRAIGHT;
  return straight;
}

}  // namespace gpuscale::cli
