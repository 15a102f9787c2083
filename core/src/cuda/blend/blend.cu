#include "cuda/blend/blend_launch.hpp"
#include "image/dispatch.hpp"

namespace gs::cuda {

extern "C" __global__ void __launch_bounds__(kBlendThreads)
    blend(const __grid_constant__ Blend job) {
  const int column = blockIdx.x * kWarpSize + threadIdx.x % kWarpSize;
  const int row = blockIdx.y * kBlendRows + threadIdx.x / kWarpSize;
  if (column >= job.x.cells.count || row >= job.y.cells.count) return;
  with_sample(job.sample.type, [&](auto sample) {
    job.run_on_cell<decltype(sample)>(job.x.cells.first + column, job.y.cells.first + row);
  });
}

}  // namespace gs::cuda
