// A resampling stage, with its weights in the forms that the CPU's tiles read.
#pragma once

#include <vector>

#include "cpu/fixed_pass.hpp"
#include "cpu/tile.hpp"

namespace gs::cpu {

class TiledStage {
 public:
  explicit TiledStage(const ResampleStage& stage);

  const std::vector<Pass>& passes() const { return stage_->passes; }
  const std::vector<Axis>& axes() const { return stage_->axes; }
  bool is_fixed_point() const { return !fixed_passes_.empty(); }

  // Any part of a pass whose columns start and end as kColumnGrain asks.
  Tile tile(size_t pass, Span columns, Span rows) const;

  // The whole stage, in tiles of the usual size.
  std::vector<Tile> tiles() const;

 private:
  const ResampleStage* stage_;
  std::vector<FixedPass> fixed_passes_;
  std::vector<ColumnTaps> column_taps_;  // [axis]
};

}  // namespace gs::cpu
