// Chooses the row kernel's tiles, slabs, thread blocks and clusters.
#pragma once

#include <optional>

#include "cuda/tensor/rows_feeds.hpp"
#include "cuda/tensor/tile_layout.hpp"

namespace gs::cuda {

// A job cut into tiles of one shape, which is measured on its first pass.
class JobTiles {
 public:
  JobTiles(const PlannedJob& job, TileShape shape);

  int across() const { return across_; }
  int down() const { return down_; }
  TileShape share_of(const Pass& pass) const;

  // In samples, for each tile across.
  std::vector<Span> columns_of(const PlannedFeed& feed) const;

  // In steps, for each tile down.
  std::vector<Span> steps_of(const PlannedFeed& feed) const;

  int tasks_in_a_step(const PlannedFeed& feed) const;

 private:
  const Pass* first_;
  TileShape shape_;
  int across_;
  int down_;
};

struct RowsTiling {
  TileShape shape;
  int warps = 0;
  int parts = 1;               // of a tile's source columns, one for each thread block of a cluster
  int slabs[kMaxPasses] = {};  // of each job
};

// Empty if not even the smallest tile fits.
std::optional<RowsTiling> choose_rows_tiling(const RowsWork& work, const GpuProperties& gpu);

}  // namespace gs::cuda
