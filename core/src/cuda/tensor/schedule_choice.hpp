// Chooses how a picture is cut into tiles and tasks, and how thread blocks share them out.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "cuda/tensor/tile_layout.hpp"

namespace gs::cuda {

// What a GPU has room for.
struct Capacity {
  bool has_tma = false;
  int multiprocessors = 0;
  int warps = 0;         // of this kernel, on each
  int shared_bytes = 0;  // for one thread block's buffers, if it is alone there
};

// One pass's part of a tile.
struct PassShare {
  TileShape shape;     // `across` counts strips
  int row_group_cost;  // about how many instructions a group of rows of one strip takes
};

// What a kernel spends beside its groups of rows.
struct Overheads {
  double tile = 320;  // in instructions
  double task = 100;
  double tail = 1;  // the wait for the last task, in times the usual
};

// A picture cut into tiles of one shape.
struct Tiling {
  int tiles = 0;
  int64_t buffer_bytes = 0;
  bool fits_boxes = true;  // that TMA can take
  std::vector<PassShare> passes;

  Overheads overheads{};

  // If the kernel has split-K.
  int steps_down = 1;
  int sums_bytes = 0;  // of one slice
};

// Empty for a shape that the kernel cannot take. `across` counts strips here.
using Tiler = std::function<std::optional<Tiling>(TileShape)>;

struct ScheduleChoice {
  TileShape shape;
  Tiling tiling;
  SplitK split_k;
  std::vector<Task> tasks;
  int buffer_bytes = 0;   // with the slices' sums
  int thread_blocks = 0;  // persistent ones, with TMA: one on a multiprocessor
  int buffers = 0;        // of each of those
};

// Empty if not even the smallest tile fits.
std::optional<ScheduleChoice> choose_schedule(const Tiler& cut, const Capacity& capacity,
                                              bool may_be_grouped);

}  // namespace gs::cuda
