// Computes one tile of a pass with the widest vectors that the processor has.
#pragma once

#include <cstddef>
#include <vector>

#include "plan/measure_stage.hpp"
#include "plan/resample_stage.hpp"

namespace gs::cpu {

// Wide enough for memory to stream, and narrow enough for the rows in use to stay in the cache.
constexpr int kTileWidth = 512;
constexpr int kTileHeight = 112;

// Sums that run side by side, to hide the latency of a multiply-add.
constexpr int kSums = 8;

// A tile's columns start at a multiple of this, and end at one or at the pass's edge.
constexpr int kColumnGrain = 16;

// An axis along the rows, padded to whole grains.
struct ColumnTaps {
  std::vector<int> first;
  std::vector<float> weights;  // [run of kSums columns][tap][column]
  bool are_copied = false;     // from neighbouring samples, one for one
};

struct FixedPass;

struct Tile {
  const ResampleStage* stage;
  const Pass* pass;
  const FixedPass* fixed;         // null if it is computed in floats
  const ColumnTaps* column_taps;  // [axis], for floats
  Span columns;
  Span rows;
};

// How much working memory compute_tile needs.
size_t scratch_floats(const Tile& tile);

// `scratch` is aligned to a vector.
void compute_tile(const Tile& tile, const Frame& source, const Frame& output,
                  const ColourOps& colour, float* scratch);

// The levels of a row of a MeasureStage's grid, as level_of() gives them.
void measure_row(const SampleGrid& grid, const Frame& source, int row, const ColourOps& colour,
                 float* levels);

const char* instruction_set();

}  // namespace gs::cpu
