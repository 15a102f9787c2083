#include "scale/flattener.hpp"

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

// Planar, with a sample of each channel for each pixel. Grey may lie on a coloured background.
std::string full_format(AVPixelFormat source, bool has_alpha) {
  const std::string alpha = has_alpha ? "a" : "";
  const bool is_yuv = !is_rgb(source) && !is_grey(source);
  const std::string name = is_yuv ? "yuv" + alpha + "444p" : "gbr" + alpha + 'p';
  if (has_flag(source, AV_PIX_FMT_FLAG_FLOAT)) return name + "f32";
  return depth_of(source) == 8 ? name : name + std::to_string(depth_of(source));
}

// A colour as one pixel in the picture's own codes.
Frame pixel_of(Rgb colour, const gpuscale_image& picture, const Device& cpu) {
  const gpuscale_image coded =
      derive_output(picture, Options{{"size", "1x1"}, {"interlaced", "0"}});
  gpuscale_image plain = make_image("rgb24", 1, 1);
  plain.primaries = coded.primaries;
  plain.transfer = coded.transfer;
  const Frame source = make_frame(AV_PIX_FMT_RGB24, 1, 1);
  std::ranges::copy(colour, source->data[0]);
  Frame pixel = make_frame(av_get_pix_fmt(coded.format), 1, 1);
  cpu.convert(plain, gpuscale_av_locate(source.get()), coded, gpuscale_av_locate(pixel.get()),
              Options{{"dither", "none"}});
  return pixel;
}

template <class Sample>
Sample* row_of(const AVFrame& frame, int plane, ptrdiff_t y) {
  return reinterpret_cast<Sample*>(frame.data[plane] + y * frame.linesize[plane]);
}

// Blends in the picture's own codes, as browsers do it.
template <class Sample>
void blend(const AVFrame& frame, const AVFrame& background, const AVFrame& black) {
  const float opaque = *row_of<Sample>(background, kAlphaPlane, 0);
  const bool is_premultiplied = frame.alpha_mode == AVALPHA_MODE_PREMULTIPLIED;
  for (int plane = 0; plane < kAlphaPlane; ++plane) {
    const float behind = *row_of<Sample>(background, plane, 0);
    const float zero = *row_of<Sample>(black, plane, 0);
    for (int y = 0; y < frame.height; ++y) {
      auto* colours = row_of<Sample>(frame, plane, y);
      const auto* alphas = row_of<Sample>(frame, kAlphaPlane, y);
      for (int x = 0; x < frame.width; ++x) {
        const float hidden = is_premultiplied ? zero : colours[x];
        const float sum = colours[x] + (behind - hidden) * (1 - alphas[x] / opaque);
        colours[x] = static_cast<Sample>(
            std::is_integral_v<Sample> ? std::clamp(sum + 0.5F, 0.0F, opaque) : sum);
      }
    }
  }
}

}  // namespace

Flattener::Flattener(const Device& cpu, const Options& options, Rgb background)
    : cpu_(cpu), reading_{{"dither", "none"}}, background_(background) {
  for (const char* name :
       {"in_matrix", "in_range", "in_primaries", "in_transfer", "in_chroma_loc", "interlaced"}) {
    const gpuscale_value value = options.value(name);
    if (value.count != 0) reading_.set_numbers(name, {value.numbers[0]});
  }
}

Frame Flattener::flatten(const AVFrame& source) const {
  const AVPixelFormat layout = layout_of(source);
  const bool is_float = has_flag(layout, AV_PIX_FMT_FLAG_FLOAT);
  Options options = reading_;
  options.set("format", full_format(layout, true));
  if (reading_.has("in_range") && !is_float)
    options.set_numbers("range", {number_of(reading_, "in_range")});

  const gpuscale_image image = gpuscale_av_describe(&source);
  const gpuscale_image full = derive_output(image, options);
  Frame flat = make_frame(av_get_pix_fmt(full.format), full.width, full.height);
  cpu_.convert(image, gpuscale_av_locate(&source), full, gpuscale_av_locate(flat.get()), options);
  check(av_frame_copy_props(flat.get(), &source), "cannot copy a frame");
  flat->crop_left = flat->crop_right = flat->crop_top = flat->crop_bottom = 0;

  const Frame background = pixel_of(background_, full, cpu_);
  const Frame black = pixel_of({}, full, cpu_);
  const auto blend_samples = is_float               ? blend<float>
                             : depth_of(layout) > 8 ? blend<uint16_t>
                                                    : blend<uint8_t>;
  blend_samples(*flat, *background, *black);
  flat->format = av_get_pix_fmt(full_format(layout, false).c_str());
  gpuscale_av_write_tags(flat.get(), layout_of(*flat), &full);
  return flat;
}

}  // namespace gpuscale::cli
