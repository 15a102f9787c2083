// Makes kernels of a function that takes a plan's parameters: one for a single picture, and one for
// a batch, where each team keeps its picture's parameters in shared memory.
#pragma once

#include "cuda/kernels/batch_params.hpp"
#include "cuda/kernels/early_start.cuh"

namespace gs::cuda {

// Null for a team that has nothing to do.
template <class Params>
GS_INLINE const Params* own_params(const BatchParams& batch) {
  constexpr unsigned kChunks = sizeof(Params) / sizeof(uint4);
  __shared__ __align__(alignof(Params)) uint4 chunks[kChunks];
  __shared__ __align__(alignof(Frame)) uint8_t frame_bytes[2 * sizeof(Frame)];
  auto* params = reinterpret_cast<Params*>(chunks);
  auto* frames = reinterpret_cast<Frame*>(frame_bytes);

  const BatchPicture& picture = batch.pictures[blockIdx.y];
  if (blockIdx.x >= picture.blocks) return nullptr;
  if (const unsigned index = threadIdx.x; index < 2 * kMaxPlanes)
    frames[index / kMaxPlanes].planes[index % kMaxPlanes] = {picture.data[index],
                                                             picture.pitches[index]};
#pragma unroll 4
  for (unsigned chunk = threadIdx.x; chunk < kChunks; chunk += blockDim.x)
    chunks[chunk] = __ldg(static_cast<const uint4*>(picture.params) + chunk);
  __syncthreads();
  if (threadIdx.x == 0) params->attach(frames[0], frames[1]);
  __syncthreads();
  return params;
}

// `warps` are to fit on a multiprocessor, which sets the limit on registers.
#define GS_KERNEL(name, warps, Params, ...)                         \
  extern "C" __global__ void __launch_bounds__(warps* kWarpSize, 1) \
      name(const __grid_constant__ Params params) {                 \
    let_next_kernel_start();                                        \
    __VA_ARGS__(params);                                            \
  }

// The same, with a second kernel for batches.
#define GS_KERNEL_AND_BATCH(name, warps, Params, ...)                           \
  GS_KERNEL(name, warps, Params, __VA_ARGS__)                                   \
  extern "C" __global__ void __launch_bounds__(warps* kWarpSize, 1)             \
      name##_batch(const __grid_constant__ BatchParams batch) {                 \
    let_next_kernel_start();                                                    \
    if (const Params* params = own_params<Params>(batch)) __VA_ARGS__(*params); \
  }

}  // namespace gs::cuda
