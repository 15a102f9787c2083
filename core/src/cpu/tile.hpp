// Computes one tile of a pass with the widest vectors that the processor has.
//
// A tile has as many rows as a vector has lanes. It is filtered down the columns and then
// transposed, so that filtering along the rows is the same loop: a weight times a vector, with no
// gathering, whatever the ratio and the interleaving.
#pragma once

#include <cstddef>

#include "plan/plan.hpp"

namespace gs::cpu {

// Narrow enough for a tile's buffers to stay in the cache.
constexpr int kTileWidth = 128;

struct Tile {
  const Plan* plan;
  const Pass* pass;
  int x, y;
};

int tile_height();

// How many floats compute_tile needs as scratch for any tile of the plan.
size_t scratch_floats(const Plan& plan);

// `scratch` is aligned to a vector.
void compute_tile(const Tile& tile, const Frame& source, const Frame& output, float* scratch);

const char* instruction_set();

}  // namespace gs::cpu
