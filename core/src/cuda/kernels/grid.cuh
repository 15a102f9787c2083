// Finds a block's job, and a warp's part of it.
#pragma once

#include "cuda/kernels/tensor_params.hpp"

namespace gs::cuda {

// Where a warp works within the grid.
struct WarpPlace {
  int block_y;
  int strip;            // counted across the whole output
  int first_row_group;  // these three are counted down the whole output
  int end_row_group;
  int row_group_stride;

  __device__ __forceinline__ WarpPlace(const BlockShape& block, const GridPlace& place,
                                       int height) {
    const int warp = threadIdx.x / kWarpSize;
    const int shift = block.warps_across_log2;
    block_y = blockIdx.y - place.first_block_row;
    strip = (blockIdx.x << shift) + (warp & ((1 << shift) - 1));
    first_row_group = block_y * block.row_groups + (warp >> shift);
    end_row_group = min((block_y + 1) * block.row_groups, (height + kGroup - 1) / kGroup);
    row_group_stride = kTensorWarps >> shift;
  }
};

// The job that this block belongs to.
template <class Params>
__device__ __forceinline__ const auto& job_of(const Params& params) {
  int index = 0;
#pragma unroll
  for (int later = 1; later < static_cast<int>(sizeof params.jobs / sizeof params.jobs[0]);
       ++later) {
    if (later < params.job_count && blockIdx.y >= params.jobs[later].place.first_block_row)
      index = later;
  }
  return params.jobs[index];
}

}  // namespace gs::cuda
