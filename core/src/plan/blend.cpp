#include "plan/blend.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/error.hpp"
#include "image/image.hpp"

namespace gs {
namespace {

BlendChannel channel_of(const Image& image, const Frame& frame, char letter) {
  const SampleFormat& sample = image.format->sample;
  for (const Layer& layer : image.format->layers) {
    if (!layer.has(letter)) continue;
    const auto [data, pitch] = frame.planes[layer.plane];
    return {{data + layer.channels.find(letter) * sample.bytes(), pitch},
            image.shape(layer).pixel_bytes(),
            sample.shift,
            sample.max_code()};
  }
  return {};
}

BlendAxis axis_of(int pixels, Grid chroma, int start, int length) {
  // Further out it shows no more, and its end could overflow.
  const Span overlay{std::clamp(start, -length, pixels), length};
  const int first = std::max(overlay.first, 0);
  const int end = std::min(overlay.end(), pixels);
  // A chroma sample takes in pixels of the cells beside its own.
  const int reach = chroma.step - 1;
  const int first_cell = std::max(first - reach, 0) / chroma.step;
  const int end_cell = ceil_div(std::min(end + reach, pixels), chroma.step);
  return {pixels,
          chroma.step,
          static_cast<float>(chroma.first),
          overlay,
          {first_cell, first < end ? end_cell - first_cell : 0}};
}

void check_overlay(const Image& image, const Image& overlay) {
  const SampleFormat& sample = writable(readable(*image.format)).sample;
  const std::string wanted = concat(image.format->family() == Family::kRgb ? "gbrap" : "yuva444p",
                                    sample.is_float()  ? "f32"
                                    : sample.depth > 8 ? std::to_string(sample.depth)
                                                       : "");
  if (overlay.format->name != wanted) {
    throw invalid_argument("an overlay for ", image.format->name, " must be ", wanted, ", not ",
                           overlay.format->name);
  }
  if (image.premultiplied || overlay.premultiplied)
    throw unsupported("premultiplied colours cannot be blended");
}

}  // namespace

Blend make_blend(const Image& image, const Frame& frame, const Image& overlay,
                 const Frame& overlay_frame, int left, int top) {
  check_overlay(image, overlay);
  const auto& layers = image.format->layers;
  const auto chroma = std::ranges::find_if(layers, &Layer::is_chroma);
  const PlaneGrid grid = chroma != layers.end() ? image.grid(*chroma) : PlaneGrid();
  const bool is_rgb = image.format->family() == Family::kRgb;

  Blend blend;
  blend.sample = image.format->sample;
  blend.x = axis_of(image.width, grid.x, left, overlay.width);
  blend.y = axis_of(image.height, grid.y, top, overlay.height);
  blend.full_size_colours = is_rgb ? Blend::kColours : 1;
  for (int index = 0; index < Blend::kColours; ++index) {
    const char letter = (is_rgb ? "RGB" : "YUV")[index];
    blend.colours[index] = channel_of(image, frame, letter);
    blend.overlay_colours[index] = channel_of(overlay, overlay_frame, letter);
  }
  blend.alpha = channel_of(image, frame, 'A');
  blend.overlay_alpha = channel_of(overlay, overlay_frame, 'A');
  return blend;
}

}  // namespace gs
