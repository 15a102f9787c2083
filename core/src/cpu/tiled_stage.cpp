#include "cpu/tiled_stage.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"

namespace gs::cpu {
namespace {

// As wide as keeps a batch of its rows in the second-level cache, and with no narrow one left over.
int fixed_tile_width(const Pass& pass, const FixedPass& fixed) {
  constexpr int kMostSamples = 4096;
  const int tiles =
      ceil_div(std::max(pass.reads[0].shape.width, pass.width) * fixed.channels, kMostSamples);
  return round_up(ceil_div(pass.width, tiles), kFixedBlock);
}

ColumnTaps arrange_columns(const Axis& axis) {
  ColumnTaps columns{axis.first, {}, axis.taps == 1};
  columns.first.resize(round_up(axis.length(), kColumnGrain), axis.first.back());
  columns.weights.resize(columns.first.size() * axis.taps);
  for (int x = 0; x < axis.length(); ++x) {
    columns.are_copied &= axis.first[x] == axis.first[0] + x;
    const auto weights = axis.weights_of(x);
    float* to = &columns.weights[static_cast<size_t>(x - x % kSums) * axis.taps + x % kSums];
    for (size_t tap = 0; tap < weights.size(); ++tap) to[tap * kSums] = weights[tap];
  }
  return columns;
}

}  // namespace

TiledStage::TiledStage(const ResampleStage& stage)
    : stage_(&stage), fixed_passes_(plan_fixed_point(stage)), column_taps_(stage.axes.size()) {
  if (is_fixed_point()) return;
  for (const Pass& pass : stage.passes) {
    for (const Read& read : reads_of(pass)) {
      ColumnTaps& columns = column_taps_[read.x_axis];
      if (columns.first.empty()) columns = arrange_columns(stage.axes[read.x_axis]);
    }
  }
}

Tile TiledStage::tile(size_t pass, Span columns, Span rows) const {
  const FixedPass* fixed = is_fixed_point() ? &fixed_passes_[pass] : nullptr;
  return {stage_, &passes()[pass], fixed, column_taps_.data(), columns, rows};
}

std::vector<Tile> TiledStage::tiles() const {
  std::vector<Tile> tiles;
  for (size_t index = 0; index < passes().size(); ++index) {
    const Pass& pass = passes()[index];
    const int width = is_fixed_point() ? fixed_tile_width(pass, fixed_passes_[index]) : kTileWidth;
    const int height = is_fixed_point() ? kFixedBlock : kTileHeight;
    for (int y = 0; y < pass.height; y += height) {
      for (int x = 0; x < pass.width; x += width) {
        tiles.push_back(tile(index, {x, std::min(width, pass.width - x)},
                             {y, std::min(height, pass.height - y)}));
      }
    }
  }
  return tiles;
}

}  // namespace gs::cpu
