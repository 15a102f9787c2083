// What the host passes to a kernel that runs many plans at once.
#pragma once

#include "image/samples.hpp"

namespace gs::cuda {

// Each launch leaves the GPU partly idle as it starts and ends, so it takes nearly as many pictures
// as its parameters have room for.
constexpr int kMaxBatchPictures = 256;

// Its pitches are ints, to save room.
struct BatchPicture {
  const void* params = nullptr;        // its plan's, in device memory
  uint8_t* data[2 * kMaxPlanes] = {};  // the source's planes, then the output's
  int pitches[2 * kMaxPlanes] = {};
  unsigned blocks = 0;
};

struct BatchParams {
  BatchPicture pictures[kMaxBatchPictures];  // one for each row of the grid
};
static_assert(sizeof(BatchParams) <= 32'764, "CUDA's limit on a kernel's parameters");

}  // namespace gs::cuda
