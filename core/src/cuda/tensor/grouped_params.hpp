// What the host passes to a grouped kernel, which runs many plans at once.
#pragma once

#include "cuda/launch/kernel_table.hpp"
#include "image/samples.hpp"

namespace gs::cuda {

// Each launch leaves the GPU partly idle as it starts and ends, so it takes nearly as many pictures
// as its parameters have room for.
constexpr int kMaxGroupedPictures = 256;

// Its pitches are ints, to save room.
struct GroupedPicture {
  const void* params = nullptr;        // its plan's, in device memory
  uint8_t* data[2 * kMaxPlanes] = {};  // the source's planes, then the output's
  int pitches[2 * kMaxPlanes] = {};
  unsigned thread_blocks = 0;
};

struct GroupedParams {
  GroupedPicture pictures[kMaxGroupedPictures];  // one for each row of the grid
};
static_assert(sizeof(GroupedParams) <= kMaxParameterBytes);

}  // namespace gs::cuda
