#include "plan/bars.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "base/arithmetic.hpp"
#include "image/dispatch.hpp"
#include "plan/light_plan.hpp"
#include "plan/signal.hpp"

namespace gs {
namespace {

using Levels = std::array<double, kComponents>;

Levels levels_of(const Rgba& colour, const Image& output) {
  std::array<float, 3> rgb{};
  for (size_t i = 0; i < rgb.size(); ++i) rgb[i] = static_cast<float>(colour[i]) / 255;
  encode_sdr_colour(output, rgb);
  const double alpha = output.format->has('A') ? colour[kAlpha] / 255.0 : 1;
  const double gain = output.premultiplied ? alpha : 1;
  return {rgb[0] * gain, rgb[1] * gain, rgb[2] * gain, alpha};
}

void set_pixel(const Levels& levels, const Image& output, const Layer& layer, Bar& bar) {
  Image coded = output;
  // A grey is the same in any matrix, even one that cannot be converted.
  if (levels[0] == levels[1] && levels[1] == levels[2]) coded.tags.matrix = GPUSCALE_MATRIX_BT709;
  const Signal signal = convert_signal(rgb_signal(), coded);
  const SampleFormat& format = output.format->sample;
  for (const char letter : layer.channels) {
    const Affine form = code_of(signal, output, letter);
    const double code =
        std::inner_product(levels.begin(), levels.end(), form.weights.begin(), form.constant);
    with_sample(format.type, [&](auto sample) {
      if (format.is_float()) {
        sample = static_cast<decltype(sample)>(code);
      } else {
        sample = std::clamp<long>(std::lround(code), 0, format.max_code()) << format.shift;
      }
      std::memcpy(bar.pixel + bar.pixel_bytes, &sample, sizeof sample);
      bar.pixel_bytes += sizeof sample;
    });
  }
}

Span on_grid(Span luma, const Grid& grid) {
  return {luma.first / grid.step, ceil_div(luma.count, grid.step)};
}

}  // namespace

std::vector<Bar> plan_bars(const Recipe& recipe) {
  const Image& output = recipe.output;
  std::vector<Bar> bars;
  for (const Layer& layer : output.format->layers) {
    const PlaneShape shape = output.shape(layer);
    const Span columns = on_grid(recipe.framing.columns, output.grid(layer).x);
    const Span rows = on_grid(recipe.framing.rows, output.grid(layer).y);
    for (Bar bar : {Bar{layer.plane, {0, shape.width}, {0, rows.first}},
                    Bar{layer.plane, {0, shape.width}, {rows.end(), shape.height - rows.end()}},
                    Bar{layer.plane, {0, columns.first}, rows},
                    Bar{layer.plane, {columns.end(), shape.width - columns.end()}, rows}}) {
      if (bar.columns.count == 0 || bar.rows.count == 0) continue;
      set_pixel(levels_of(recipe.pad_color, output), output, layer, bar);
      bars.push_back(bar);
    }
  }
  return bars;
}

}  // namespace gs
