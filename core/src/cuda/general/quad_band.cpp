#include "cuda/general/quad_band.hpp"

#include <algorithm>
#include <numeric>

namespace gs::cuda {
namespace {

// Whether the quad from `output` has the weights of the one from `earlier`, in the same places.
bool is_copy(const Axis& axis, int output, int earlier) {
  if (earlier < 0 || !axis.is_repeat(earlier + axis.period) || !axis.is_repeat(output + kQuad - 1))
    return false;
  const int shift = axis.first[output] - axis.first[earlier];
  for (int i = 1; i < kQuad; ++i) {
    if (axis.first[output + i] - axis.first[earlier + i] != shift) return false;
  }
  return true;
}

}  // namespace

QuadTables pack_quads(const Axis& axis) {
  QuadTables tables;
  const int period = std::lcm(axis.period, kQuad);
  for (int output = 0; output < axis.length(); output += kQuad) {
    const int end = std::min(output + kQuad, axis.length());
    QuadTaps taps{axis.sources_of(output, end), static_cast<int>(tables.weights.size())};
    if (period > 0 && is_copy(axis, output, output - period)) {
      taps.weights = tables.quads[(output - period) / kQuad].weights;
    } else {
      tables.weights.resize(tables.weights.size() + taps.sources.count);
      for (int own = output; own < end; ++own) {
        int index = taps.weights + axis.first[own] - taps.sources.first;
        for (const float weight : axis.weights_of(own))
          tables.weights[index++].at[own - output] = weight;
      }
    }
    tables.quads.push_back(taps);
    tables.most_sources = std::max(tables.most_sources, taps.sources.count);
  }
  return tables;
}

std::vector<Span> tile_samples_of(const QuadTables& tables, int tile_quads, int channels) {
  std::vector<Span> tiles;
  for (auto quad = tables.quads.begin(); quad != tables.quads.end();) {
    const auto end = quad + std::min<ptrdiff_t>(tile_quads, tables.quads.end() - quad);
    Span pixels;
    for (; quad != end; ++quad) pixels = join(pixels, quad->sources);
    tiles.push_back(tile_samples_of(pixels, channels));
  }
  return tiles;
}

}  // namespace gs::cuda
