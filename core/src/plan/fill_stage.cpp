#include "plan/fill_stage.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "colour/conversion.hpp"
#include "colour/signal.hpp"
#include "image/dispatch.hpp"
#include "image/short_float.hpp"
#include "plan/recipe.hpp"

namespace gs {
namespace {

using Levels = std::array<double, kComponents>;

Levels levels_of(const Rgba& colour, const Image& output) {
  const std::array<float, 3> rgb = signals_of(colour, output);
  const double alpha = output.format->has('A') ? colour[kAlpha] / 255.0 : 1;
  const double gain = output.premultiplied ? alpha : 1;
  return {rgb[0] * gain, rgb[1] * gain, rgb[2] * gain, alpha};
}

void set_pixel(const Recipe& recipe, const Layer& layer, PlaneFill& fill) {
  const Image& output = recipe.output;
  const Levels levels = levels_of(recipe.pad_color, output);
  Image coded = output;
  // A grey is the same in any matrix, even one that cannot be converted.
  if (levels[0] == levels[1] && levels[1] == levels[2]) coded.tags.matrix = GPUSCALE_MATRIX_BT709;
  const Signal signal = convert_signal(rgb_signal(), coded);
  const SampleFormat& format = output.format->sample;
  for (const char letter : layer.channels) {
    const Affine form = code_of(signal, output, recipe.normalisation, letter);
    const double code =
        std::inner_product(levels.begin(), levels.end(), form.weights.begin(), form.constant);
    with_output_sample(format, [&](auto sample) {
      if constexpr (std::is_same_v<decltype(sample), ShortFloat>) {
        sample = ShortFloat{to_short_float_bits(format.type, static_cast<float>(code))};
      } else if (format.is_float()) {
        sample = static_cast<decltype(sample)>(code);
      } else {
        sample = std::clamp<long>(std::lround(code), 0, format.max_code()) << format.shift;
      }
      std::memcpy(fill.pixel + fill.pixel_bytes, &sample, sizeof sample);
      fill.pixel_bytes += sizeof sample;
    });
  }
}

}  // namespace

Placement placement_of(const Recipe& recipe) {
  return {recipe.output.width, recipe.output.height, recipe.framing.columns, recipe.framing.rows};
}

FillStage make_fill_stage(const Recipe& recipe) {
  FillStage stage{placement_of(recipe), recipe.output.plane_count(), {}};
  for (const Layer& layer : recipe.output.format->layers) {
    PlaneFill& fill = stage.planes[layer.plane];
    fill.step_x = recipe.output.grid(layer).x.step;
    fill.step_y = recipe.output.grid(layer).y.step;
    set_pixel(recipe, layer, fill);
  }
  return stage;
}

}  // namespace gs
