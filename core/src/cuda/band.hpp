// Recasts an Axis as the banded matrix that the tensor cores take.
#pragma once

#include <vector>

#include "cuda/kernels/tensor_params.hpp"
#include "plan/axis.hpp"

namespace gs::cuda {

enum class Direction { kAlong, kDown };

// What each group of outputs reads.
struct BandOutline {
  std::vector<Span> groups;
  int steps = 0;  // enough for the widest
};

BandOutline outline_band(const Axis& axis, Direction direction);

struct BandWeights {
  std::vector<Fragment> fragments;
  std::vector<int> first_fragments;  // [group]
};

// `rounded` is the axis's weights in fp16.
BandWeights pack_band(const Axis& axis, std::span<const float> rounded, Direction direction,
                      const BandOutline& outline, int parts);

// The source samples of each block of `groups_per_block` groups.
struct BandBlocks {
  std::vector<Span> windows;
  int reach = 0;  // how far into a window a step can go: past its end, where the weights are zero
};

// Every window starts at a multiple of `alignment`.
BandBlocks cut_band(const BandOutline& outline, int groups_per_block, int alignment);

// Band::groups, padded to whole blocks.
std::vector<Group> index_band(const BandOutline& outline, const BandWeights& weights,
                              const BandBlocks& blocks, int groups_per_block);

}  // namespace gs::cuda
