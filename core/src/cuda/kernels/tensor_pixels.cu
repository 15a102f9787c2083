// The tensor-core kernel for any pass: a warp brings every channel of a tile together before it
// writes, so planes may be packed, mixed or laid out anew.
#if __CUDA_ARCH__ >= 800

#include "cuda/kernels/grid.cuh"
#include "cuda/kernels/lanes.cuh"
#include "cuda/kernels/products.cuh"

namespace gs::cuda {
namespace {

template <class Sample, int kChannels, bool kSplit>
__device__ __forceinline__ void add_read(const Read& read, const Window& window, int column_group,
                                         int row_group, QuadLanes (&rows)[2]) {
  const ColumnGroup<Sample, kChannels, kSplit, 0> columns[] = {
      {window, read.shape.sample, column_group}};
  Tile tiles[1][kChannels];
  resample(columns, window.y, window.y.groups[row_group], tiles);
#pragma unroll
  for (int channel = 0; channel < kChannels; ++channel) {
#pragma unroll
    for (int i = 0; i < 2 * kQuad; ++i) {
      rows[i / kQuad].add(read, channel, i % kQuad, tiles[0][channel].at(i / kQuad, i % kQuad));
    }
  }
}

template <class Sample, bool kSplit>
__device__ __forceinline__ void run_pass(const PixelsParams& params) {
  let_next_kernel_start();
  const PassJob& job = job_of(params);
  const Pass& pass = job.pass;
  if (blockIdx.x >= job.place.blocks_across) return;

  const WarpPlace place(params.block, job.place, pass.height);
  const auto copy_of = [&](int index) {
    const Read& read = pass.reads[index];
    return WindowCopy(params.source.planes[read.plane], read.shape, job.windows[index], blockIdx.x,
                      place.block_y);
  };
  wait_for_earlier_work();
  for (int index = 0; index < pass.read_count; ++index) copy_of(index).start();
  WindowCopy::finish();

  if (place.strip * kGroup >= pass.width) return;
  for (int row_group = place.first_row_group; row_group < place.end_row_group;
       row_group += place.row_group_stride) {
    QuadLanes rows[] = {QuadLanes(pass), QuadLanes(pass)};
    for (int index = 0; index < pass.read_count; ++index) {
      with_channels(pass.reads[index].shape.channels, [&](auto channels) {
        add_read<Sample, decltype(channels)::value, kSplit>(pass.reads[index], job.windows[index],
                                                            place.strip, row_group, rows);
      });
    }
#pragma unroll
    for (int lower = 0; lower < 2; ++lower) {
      rows[lower].write(pass, params.output, place.strip * kGroup + own_quad() * kQuad,
                        row_group * kGroup + lower * kHalfGroup + own_row());
    }
  }
}

}  // namespace

#define GS_KERNEL(name, Sample, split)                            \
  extern "C" __global__ void __launch_bounds__(kTensorThreads, 4) \
      name(const __grid_constant__ PixelsParams params) {         \
    run_pass<Sample, split>(params);                              \
  }

GS_KERNEL(pixels_byte, uint8_t, false)
GS_KERNEL(pixels_byte_split, uint8_t, true)
GS_KERNEL(pixels_word, uint16_t, false)
GS_KERNEL(pixels_word_split, uint16_t, true)

}  // namespace gs::cuda

#endif
