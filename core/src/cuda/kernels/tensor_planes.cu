// The kernel for ordinary video: every plane of a frame in one launch, each keeping its layout.
// A warp loads the weights of one strip of columns, and walks down it.
#if __CUDA_ARCH__ >= 800

#include "cuda/kernels/grid.cuh"
#include "cuda/kernels/products.cuh"
#include "cuda/kernels/store.cuh"

namespace gs::cuda {
namespace {

// Writes one of a thread's two rows. `to` and `bytes_left` are for the start of the strip.
template <class Sample, int kGroups, int kChannels>
__device__ __forceinline__ void write_row(const PlaneJob& job,
                                          const Tile (&tiles)[kGroups][kChannels], int lower,
                                          uint8_t* to, int bytes_left) {
  constexpr int kQuadBytes = kQuad * kChannels * sizeof(Sample);
  const auto quad_of = [&](int group) {
    return pack_samples<Sample, kQuad * kChannels>(job.output_shape.sample, [&](int i) {
      return fmaf(tiles[group][i % kChannels].at(lower, i / kChannels), job.gain, job.bias);
    });
  };
  if constexpr (kQuadBytes == 4) {
    // Neighbouring threads trade quads, so that each store fills whole sectors.
    const uint32_t left = quad_of(0).at[0];
    const uint32_t right = quad_of(1).at[0];
    const bool odd = own_quad() % 2 != 0;
    const uint32_t traded = __shfl_xor_sync(~0U, odd ? left : right, 1);
    const int offset = (odd ? kGroup : 0) + own_quad() / 2 * 2 * kQuadBytes;
    store_words(to + offset, Words<2>{{odd ? traded : left, odd ? right : traded}},
                bytes_left - offset);
  } else {
#pragma unroll
    for (int group = 0; group < kGroups; ++group) {
      const int offset = (group * kGroup / kQuad + own_quad()) * kQuadBytes;
      store_words(to + offset, quad_of(group), bytes_left - offset);
    }
  }
}

template <class Columns, int... kGroup>
struct Strip {
  Columns columns[sizeof...(kGroup)];

  __device__ __forceinline__ Strip(const PlaneJob& job, int strip)
      : columns{{job.window, job.source_shape.sample,
                 strip * static_cast<int>(sizeof...(kGroup)) + kGroup}...} {}
};

template <class Sample, int kChannels, bool kSplit, int kSteps>
__device__ __forceinline__ void scale_plane(const PlaneJob& job, const BlockShape& block) {
  using Columns = ColumnGroup<Sample, kChannels, kSplit, kSteps>;
  using OwnStrip = std::conditional_t<kChannels == 1, Strip<Columns, 0, 1>, Strip<Columns, 0>>;

  const WarpPlace place(block, job.place, job.output_shape.height);
  const WindowCopy copy(job.source, job.source_shape, job.window, blockIdx.x, place.block_y);
  const OwnStrip strip(job, place.strip);
  // Thread i holds the warp's i-th row group, which saves a load on the way to each one's weights.
  const int held_index = place.first_row_group + thread_in_warp() * place.row_group_stride;
  const Group held = job.window.y.groups[min(held_index, place.end_row_group - 1)];

  wait_for_earlier_work();
  copy.start();
  WindowCopy::finish();

  const int first_byte = place.strip * kStripSamples * sizeof(Sample);
  const int bytes_left = job.output_shape.row_bytes() - first_byte;
  if (bytes_left <= 0) return;
  for (int index = place.first_row_group, turn = 0; index < place.end_row_group;
       index += place.row_group_stride, ++turn) {
    const Group rows{__shfl_sync(~0U, held.start, turn), __shfl_sync(~0U, held.fragment, turn)};
    Tile tiles[2 / kChannels][kChannels];
    resample(strip.columns, job.window.y, rows, tiles);
#pragma unroll
    for (int lower = 0; lower < 2; ++lower) {
      const int y = index * kGroup + lower * kHalfGroup + own_row();
      write_row<Sample>(job, tiles, lower, job.output.row(y) + first_byte,
                        y < job.output_shape.height ? bytes_left : 0);
    }
  }
}

template <class Sample, bool kSplit, int kSteps>
__device__ __forceinline__ void scale_planes(const PlanesParams& params) {
  let_next_kernel_start();
  const PlaneJob& job = job_of(params);
  if (blockIdx.x >= job.place.blocks_across) return;
  if (job.source_shape.channels == 1) {
    scale_plane<Sample, 1, kSplit, kSteps>(job, params.block);
  } else {
    scale_plane<Sample, 2, kSplit, kSteps>(job, params.block);
  }
}

}  // namespace

#define GS_KERNEL(name, Sample, split, steps)                       \
  extern "C" __global__ void __launch_bounds__(kTensorThreads)      \
      name##_##steps(const __grid_constant__ PlanesParams params) { \
    scale_planes<Sample, split, steps>(params);                     \
  }
#define GS_KERNELS(name, Sample, split) \
  GS_KERNEL(name, Sample, split, 0)     \
  GS_KERNEL(name, Sample, split, 1)     \
  GS_KERNEL(name, Sample, split, 2)     \
  GS_KERNEL(name, Sample, split, 3)     \
  GS_KERNEL(name, Sample, split, 4)
static_assert(kMaxResidentSteps == 4);

// Bytes that need splitting are rare, and go to the pixel kernel.
GS_KERNELS(planes_byte, uint8_t, false)
GS_KERNELS(planes_word_split, uint16_t, true)

}  // namespace gs::cuda

#endif
