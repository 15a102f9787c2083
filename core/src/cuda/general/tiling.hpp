// Chooses the size of the general kernel's output tiles.
#pragma once

#include <algorithm>
#include <cmath>

#include "cuda/general/params.hpp"

namespace gs::cuda {

// How many thread blocks share a multiprocessor, and the shared memory that each may then have.
struct GeneralOccupancy {
  int thread_blocks = 0;
  int shared_bytes = 0;
};

// A thread block waits at its barriers, so smaller tiles are better than one with no neighbour.
constexpr GeneralOccupancy general_occupancy(const GpuProperties& gpu) {
  constexpr int kLeastWorthHaving = 32 << 10;
  constexpr int kMostWithoutAsking = 48 << 10;
  const int blocks = std::clamp(gpu.shared_bytes / kLeastWorthHaving, 1, kGeneralBlocksAtOnce);
  const int reserved = (blocks - 1) * gpu.reserved_shared_bytes();
  return {blocks, std::min((gpu.shared_bytes - reserved) / blocks, kMostWithoutAsking)};
}

// What one read asks of a tile. None of these may be too low.
struct ReadExtent {
  int channels = 0;
  int tile_samples = 0;  // along a row
  int taps_along = 0;    // of a quad of outputs
  int taps_down = 0;
};

struct GeneralTiling {
  int quads = 0;
  int row_quads = 0;
  int shared_bytes = 0;
  double time = INFINITY;
};

// How much of the GPU a pass has to itself.
struct GeneralShare {
  double thread_blocks = 0;  // at once
  int shared_bytes = 0;
  double last_round_waste = 0;  // the part of its empty places that no other pass fills
};

// The time is that of a thread block's busiest warp, in instructions, times the rounds of thread
// blocks. `extent_of(read, quads)` gives the ReadExtent of the pass's read with that index.
template <class ExtentOf>
GeneralTiling choose_tiling(int width, int height, int row_quads, int read_count,
                            GeneralShare share, ExtentOf extent_of) {
  constexpr int kTileCost = 200;
  constexpr int kSlabCost = 150;
  constexpr int kMergeCost = 200;
  constexpr int kDownTapCost = 30;
  constexpr int kAlongTapCost = 20;
  constexpr int kWriteCost = 100;
  constexpr int kStacksAtOnce = kGeneralThreads * kQuad / kGeneralTileHeight;

  const int most_stacks = (share.shared_bytes - kSlabBytes) / kQuadStackBytes;
  GeneralTiling best;
  const int slices = kRowQuads / row_quads;
  const int slab_cost = kSlabCost + (slices > 1 ? kMergeCost : 0);
  for (int quads = slices > 1 ? 1 : 2; quads <= most_stacks; ++quads) {
    int stacks = 0;  // of sums, for each quad
    int carry_stacks = 0;
    double cost = kTileCost + kWriteCost * ceil_div(2 * quads, kStacksAtOnce);
    for (int read = 0; read < read_count; ++read) {
      const auto [channels, tile_samples, taps_along, taps_down] = extent_of(read, quads);
      const int slabs = ceil_div(tile_samples, kSlabSamples);
      const int turns = std::max(ceil_div(quads * channels, kStacksAtOnce), slabs);
      cost += 1.0 * slabs * (slab_cost + kDownTapCost * ceil_div(taps_down, slices)) +
              1.0 * turns * kAlongTapCost *
                  ceil_div(std::min(taps_along, kSlabSamples / channels), slices);
      stacks += channels;
      if (slabs > 1) carry_stacks = std::max(carry_stacks, channels);
    }
    if (stacks * quads > most_stacks) break;
    const double tiles =
        1.0 * general_tiles_across(width, quads) * general_tiles_down(height, row_quads);
    const double rounds = std::max(tiles / share.thread_blocks, 1.0);
    const double time = cost * std::lerp(rounds, std::ceil(rounds), share.last_round_waste);
    if ((stacks + carry_stacks) * quads > most_stacks || time >= best.time) continue;
    best = {quads, row_quads, kSlabBytes + (stacks + carry_stacks) * quads * kQuadStackBytes, time};
  }
  return best;
}

}  // namespace gs::cuda
