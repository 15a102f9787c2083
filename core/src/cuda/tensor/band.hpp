// Recasts an Axis as the banded matrix that the tensor cores take.
#pragma once

#include <vector>

#include "cuda/tensor/params.hpp"
#include "resample/axis.hpp"

namespace gs::cuda {

enum class Direction { kAlong, kDown };

// What each group of outputs reads.
struct BandOutline {
  std::vector<Span> groups;
  int steps = 0;       // at least enough for the widest
  int half_steps = 0;  // that the widest needs
};

BandOutline outline_band(const Axis& axis, Direction direction);

struct BandWeights {
  std::vector<Fragment> fragments;
  std::vector<int> first_fragments;  // [group]
};

// `rounded` is the axis's weights in fp16.
BandWeights pack_band(const Axis& axis, std::span<const float> rounded, Direction direction,
                      const BandOutline& outline, int terms);

// Widens the window of each tile of `groups_per_tile` groups to hold them, from a multiple of
// `alignment`.
void widen_windows(const BandOutline& outline, int groups_per_tile, int alignment,
                   std::vector<Span>& windows);

// How far into its window a step can go: past the end, where the weights are zero.
int reach_into(const BandOutline& outline, int groups_per_tile, const std::vector<Span>& windows);

// Band::groups. In shared memory, source samples lie `stride` bytes apart.
std::vector<Group> index_band(const BandOutline& outline, const BandWeights& weights,
                              int groups_per_tile, const std::vector<Span>& windows, int stride);

}  // namespace gs::cuda
