#include "cuda/device/dependent_launch.cuh"
#include "cuda/pillow/passes.hpp"
#include "cuda/pillow/tables.hpp"

namespace gs::cuda {
namespace {

template <bool kIsSecond>
GS_INLINE void run_tiles(const PillowPicture& picture) {
  const PillowTiles tiles(picture.resize, kIsSecond);
#pragma unroll 1
  for (unsigned tile = blockIdx.x; tile < tiles.count(); tile += gridDim.x) {
    const int x = tile % tiles.across() * kWarpSize + threadIdx.x % kWarpSize;
    const int y = tile / tiles.across() * PillowTiles::kDown + threadIdx.x / kWarpSize;
    if (x >= tiles.threads_across || y >= tiles.threads_down) continue;
    kIsSecond ? second_pass(picture, x, y) : first_pass(picture, x, y);
  }
}

template <bool kIsSecond>
GS_INLINE void run_alone(const PillowPicture& picture) {
  launch_dependents();
  wait_for_previous_kernel();
  run_tiles<kIsSecond>(picture);
}

template <bool kIsSecond>
GS_INLINE void run_in_batch(const PillowPicture* pictures) {
  static_assert(sizeof(PillowPicture) <= 4 * kPillowThreads);
  __shared__ __align__(alignof(PillowPicture)) uint32_t own[sizeof(PillowPicture) / 4];
  launch_dependents();
  wait_for_previous_kernel();
  if (threadIdx.x < sizeof own / 4)
    own[threadIdx.x] = reinterpret_cast<const uint32_t*>(pictures + blockIdx.y)[threadIdx.x];
  __syncthreads();
  run_tiles<kIsSecond>(*reinterpret_cast<const PillowPicture*>(own));
}

}  // namespace

#define GS_PILLOW_KERNEL extern "C" __global__ void __launch_bounds__(kPillowThreads, 3)

GS_PILLOW_KERNEL pillow_along(const __grid_constant__ PillowPicture picture) {
  run_alone<false>(picture);
}

GS_PILLOW_KERNEL pillow_across(const __grid_constant__ PillowPicture picture) {
  run_alone<true>(picture);
}

GS_PILLOW_KERNEL pillow_batch_along(const PillowPicture* pictures) {
  run_in_batch<false>(pictures);
}

GS_PILLOW_KERNEL pillow_batch_across(const PillowPicture* pictures) {
  run_in_batch<true>(pictures);
}

// The grid is [axis][picture][outputs].
GS_PILLOW_KERNEL pillow_batch_weights(const __grid_constant__ PillowBatch batch) {
  launch_dependents();
  const PillowPicture& picture = batch.pictures[blockIdx.y];
  if (blockIdx.x == 0 && blockIdx.z == 0 && threadIdx.x == 0) batch.copies[blockIdx.y] = picture;
  const PillowAxis axis = blockIdx.z == 0 ? picture.resize.along : picture.resize.across;
  const int output = blockIdx.x * kPillowThreads + threadIdx.x;
  if (output < table_width(axis))
    fill_table(axis, {output, 1},
               const_cast<GroupWeights*>(blockIdx.z == 0 ? picture.along : picture.across));
}

}  // namespace gs::cuda
