#include "scale/alpha_mixer.hpp"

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

// The codes of one channel.
struct Levels {
  float black;
  float colour;
};

// Sets each colour to mix(levels, colour, alpha), in the picture's own codes, as browsers blend.
template <class Sample, class Mix>
void mix_samples(const AVFrame& frame, const AVFrame& black, const AVFrame& colour, Mix mix) {
  const float opaque = *row_of<Sample>(black, kAlphaPlane, 0);
  for (int plane = 0; plane < kAlphaPlane; ++plane) {
    const Levels levels(*row_of<Sample>(black, plane, 0), *row_of<Sample>(colour, plane, 0));
    for (int y = 0; y < frame.height; ++y) {
      auto* colours = row_of<Sample>(frame, plane, y);
      const auto* alphas = row_of<Sample>(frame, kAlphaPlane, y);
      for (int x = 0; x < frame.width; ++x) {
        const float mixed = mix(levels, colours[x], alphas[x] / opaque);
        colours[x] = static_cast<Sample>(
            std::is_integral_v<Sample> ? std::clamp(mixed + 0.5F, 0.0F, opaque) : mixed);
      }
    }
  }
}

template <class Mix>
void mix_frame(const AVFrame& frame, Rgb colour, const Device& cpu, Mix mix) {
  const gpuscale_image image = gpuscale_av_describe(&frame);
  const AVPixelFormat layout = layout_of(frame);
  const auto mix_all = has_flag(layout, AV_PIX_FMT_FLAG_FLOAT) ? mix_samples<float, Mix>
                       : depth_of(layout) > 8                  ? mix_samples<uint16_t, Mix>
                                                               : mix_samples<uint8_t, Mix>;
  mix_all(frame, *pixel_of({}, image, cpu), *pixel_of(colour, image, cpu), mix);
}

}  // namespace

AlphaMixer::AlphaMixer(const Device& cpu, const Options& options)
    : cpu_(cpu), reading_{{"dither", "none"}} {
  for (const char* name :
       {"in_matrix", "in_range", "in_primaries", "in_transfer", "in_chroma_loc", "interlaced"}) {
    const gpuscale_value value = options.value(name);
    if (value.count != 0) reading_.set_numbers(name, {value.numbers[0]});
  }
}

Frame AlphaMixer::in_full_planes(const AVFrame& source) const {
  const AVPixelFormat layout = layout_of(source);
  const bool is_float = has_flag(layout, AV_PIX_FMT_FLAG_FLOAT);
  Options options = reading_;
  options.set("format", full_format(layout, true));
  if (reading_.has("in_range") && !is_float)
    options.set_numbers("range", {number_of(reading_, "in_range")});

  const gpuscale_image image = gpuscale_av_describe(&source);
  const gpuscale_image full = derive_output(image, options);
  Frame planes = make_frame(av_get_pix_fmt(full.format), full.width, full.height);
  cpu_.convert(image, gpuscale_av_locate(&source), full, gpuscale_av_locate(planes.get()), options);
  check(av_frame_copy_props(planes.get(), &source), "cannot copy a frame");
  planes->crop_left = planes->crop_right = planes->crop_top = planes->crop_bottom = 0;
  gpuscale_av_write_tags(planes.get(), layout_of(*planes), &full);
  return planes;
}

Frame AlphaMixer::flatten(const AVFrame& source, Rgb background) const {
  Frame flat = in_full_planes(source);
  const bool is_premultiplied = source.alpha_mode == AVALPHA_MODE_PREMULTIPLIED;
  mix_frame(*flat, background, cpu_, [=](Levels levels, float colour, float alpha) {
    return colour + (levels.colour - (is_premultiplied ? levels.black : colour)) * (1 - alpha);
  });
  flat->format = av_get_pix_fmt(full_format(layout_of(source), false).c_str());
  flat->alpha_mode = AVALPHA_MODE_UNSPECIFIED;
  return flat;
}

Frame AlphaMixer::unpremultiply(const AVFrame& source) const {
  Frame straight = in_full_planes(source);
  mix_frame(*straight, {}, cpu_, [](Levels levels, float colour, float alpha) {
    return alpha > 0 ? levels.black + (colour - levels.black) / alpha : colour;
  });
  straight->alpha_mode = AVALPHA_MODE_STRAIGHT;
  return straight;
}

}  // namespace gpuscale::cli
