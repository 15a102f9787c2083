#include "plan/measure_stage.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace gs {
namespace {

Span pixels_of(const Stretch& stretch, int extent) {
  const int first = std::clamp(static_cast<int>(stretch.start), 0, extent - 1);
  const int end =
      std::clamp(static_cast<int>(std::ceil(stretch.start + stretch.length)), first + 1, extent);
  return {first, end - first};
}

void add_probes(const Image& source, SampleGrid& grid) {
  const Signal signal = for_colour_ops(read_signal(source, 'A'), source);
  for (const Layer& layer : source.format->layers) {
    for (int channel = 0; channel < std::ssize(layer.channels); ++channel) {
      const int component = component_of(layer.channels[channel]);
      if (component < 0 || component == kAlpha) continue;
      const auto [x, y] = source.grid(layer);
      Probe& probe = grid.probes[component] = {
          layer.plane, channel * grid.sample.bytes(), source.shape(layer).pixel_bytes(),
          std::countr_zero<unsigned>(x.step), std::countr_zero<unsigned>(y.step)};
      for (int i = 0; i < 3; ++i)
        probe.mix[i] = static_cast<float>(signal.components[i].weights[component]);
    }
  }
  for (int i = 0; i < 3; ++i) grid.bias[i] = static_cast<float>(signal.components[i].constant);
}

}  // namespace

MeasureStage make_measure_stage(const Recipe& recipe) {
  MeasureStage stage{{}, ColourConversion(recipe.source, recipe.output, recipe.tones, {})};
  if (!recipe.measures()) return stage;
  SampleGrid& grid = stage.grid;
  grid.across = pixels_of(recipe.readable.x, recipe.source.width);
  grid.down = pixels_of(recipe.readable.y, recipe.source.height);
  grid.columns = std::min(grid.across.count, kMeasuredColumns);
  grid.rows = std::min(grid.down.count, kMeasuredRows);
  grid.sample = recipe.source.format->sample;
  if (recipe.tones.given_peak != 0)
    grid.given_peak = static_cast<float>(std::log2(recipe.tones.given_peak / kWhiteNits));
  add_probes(recipe.source, grid);
  return stage;
}

}  // namespace gs
