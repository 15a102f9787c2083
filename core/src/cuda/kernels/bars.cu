// Each row of the grid paints one bar, and each block a few of its rows.
#include "cuda/kernels/bars_params.hpp"

namespace gs::cuda {

extern "C" __global__ void __launch_bounds__(kBarThreads)
    bars(const __grid_constant__ BarsParams params) {
  constexpr int kWordBytes = 4;
  const Bar& bar = params.bars[blockIdx.y];
  const int row_bytes = bar.columns.count * bar.pixel_bytes;

  // The word that starts at each byte of a pixel.
  __shared__ uint32_t words[sizeof bar.pixel];
  if (threadIdx.x < bar.pixel_bytes) {
    uint32_t word = 0;
    for (int byte = 0; byte < kWordBytes; ++byte)
      word |= uint32_t{bar.pixel[(threadIdx.x + byte) % bar.pixel_bytes]} << 8 * byte;
    words[threadIdx.x] = word;
  }
  __syncthreads();

  const int first_row = blockIdx.x * kBarRowsPerBlock;
  for (int y = first_row; y < min(first_row + kBarRowsPerBlock, bar.rows.count); ++y) {
    uint8_t* row = params.output.planes[bar.plane].row(bar.rows.first + y) +
                   bar.columns.first * bar.pixel_bytes;
    const int skew = reinterpret_cast<uintptr_t>(row) % kWordBytes;
    for (int offset = threadIdx.x * kWordBytes - skew; offset < row_bytes;
         offset += kBarThreads * kWordBytes) {
      if (offset >= 0 && offset + kWordBytes <= row_bytes) {
        *reinterpret_cast<uint32_t*>(row + offset) = words[offset % bar.pixel_bytes];
        continue;
      }
      for (int byte = max(offset, 0); byte < min(offset + kWordBytes, row_bytes); ++byte)
        row[byte] = words[byte % bar.pixel_bytes];
    }
  }
}

}  // namespace gs::cuda
