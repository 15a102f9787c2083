// What the host passes to the kernels with Pillow's arithmetic.
#pragma once

#include "cuda/launch/kernel_table.hpp"
#include "plan/pillow_stage.hpp"

namespace gs::cuda {

// The weights of a *group*: four samples, from a multiple of four. A word has one byte of each,
// and only the high ones have a sign.
struct alignas(16) GroupWeights {
  uint32_t low = 0;
  uint32_t middle = 0;
  uint32_t high = 0;

  // In an output's first.
  uint16_t first_group = 0;
  uint16_t groups = 0;
};

// A table is [an output's group][output], for outputs up to a multiple of four.
constexpr int table_width(const PillowAxis& axis) { return round_up(axis.length, 4); }
constexpr size_t table_size(const PillowAxis& axis) {
  return static_cast<size_t>(table_width(axis)) * ((axis.most_taps() + 6) / 4);
}

// How the three channels of four neighbours lie in memory, if words can move them.
enum class QuadLayout { kAny, kPlanar, kPacked };

struct PillowPicture {
  PillowResize resize;
  Lattices lattices;
  QuadLayout source_layout = QuadLayout::kAny;
  QuadLayout output_layout = QuadLayout::kAny;
  PlaneView between;  // a row is [channel][position], in words with a byte for each line
  const GroupWeights* along = nullptr;
  const GroupWeights* across = nullptr;
};

// A thread block takes a tile. In the first pass a thread has one position in four lines, and in
// the second four positions in one.
constexpr int kPillowThreads = threads_of("pillow_along");

struct PillowTiles {
  static constexpr int kDown = kPillowThreads / kWarpSize;

  int threads_across;
  int threads_down;

  constexpr PillowTiles(const PillowResize& resize, bool is_second)
      : threads_across(resize.padded_length() / (is_second ? 4 : 1)),
        threads_down(is_second ? resize.across.length : resize.between_rows()) {}

  constexpr unsigned across() const { return ceil_div(threads_across, kWarpSize); }
  constexpr unsigned count() const { return across() * ceil_div(threads_down, int{kDown}); }
};

constexpr int kMaxPillowPictures = 64;

// The first kernel makes each picture's tables, and leaves a copy of the picture for the passes.
struct PillowBatch {
  PillowPicture* copies = nullptr;
  PillowPicture pictures[kMaxPillowPictures];
};
static_assert(sizeof(PillowBatch) <= kMaxParameterBytes);

}  // namespace gs::cuda
