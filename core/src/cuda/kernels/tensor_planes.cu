// The kernel for ordinary video: every plane of a frame in one launch, each keeping its channels.
// A warp loads the weights of one strip of columns, and walks down it.
#if __CUDA_ARCH__ >= 800

#include "cuda/kernels/engine.cuh"
#include "cuda/kernels/products.cuh"
#include "cuda/kernels/store.cuh"

namespace gs::cuda {
namespace {

// `left` is the strip's first column, and y the thread's upper row.
template <class Sample, int kGroups, int kChannels>
GS_INLINE void write_tiles(const PlaneJob& job, Tile (&tiles)[kGroups][kChannels], int left,
                           int y) {
  constexpr int kPixelBytes = kChannels * sizeof(Sample);
  const Destination& destination = job.destination;
  const int x = left + own_quad() * kQuad;

  Words<kPixelBytes> quads[kGroups][2];
  const auto pack = [&](auto offsets_of) {
#pragma unroll
    for (int i = 0; i < 2 * kGroups; ++i) {
      const auto offset = offsets_of(x + i / 2 * kGroup, y + i % 2 * kRowGap);
      quads[i / 2][i % 2] =
          pack_samples<Sample, kQuad * kChannels>(destination.sample, [&](int sample) {
            return fmaf(tiles[i / 2][sample % kChannels].at(i % 2, sample / kChannels), job.gain,
                        offset(sample / kChannels));
          });
    }
  };
  if (destination.dither == nullptr) {
    pack([&](int, int) { return [&](int) { return job.bias; }; });
  } else {
    pack([&](int column, int row) {
      return [&, offsets = DitherQuad(destination.dither, column, row)](int pixel) {
        return job.bias + offsets.at[pixel];
      };
    });
  }

  if constexpr (kPixelBytes == 1) {
    // Neighbouring threads trade quads, so that each store fills whole sectors.
    const bool odd = own_quad() % 2 != 0;
    Words<2> rows[2];
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      const uint32_t first = quads[0][row].at[0];
      const uint32_t second = quads[1][row].at[0];
      const uint32_t traded = __shfl_xor_sync(~0U, odd ? first : second, 1);
      rows[row] = {{odd ? traded : first, odd ? second : traded}};
    }
    store_rows<1>(destination, destination.planes[0], odd ? x + kGroup - kQuad : x, y, rows);
  } else {
#pragma unroll
    for (int group = 0; group < kGroups; ++group) {
      store_rows<kPixelBytes>(destination, destination.planes[0], x + group * kGroup, y,
                              quads[group]);
    }
  }
}

// Waits for earlier work, and then for the window.
GS_INLINE void fetch_window(const Window& window, const WindowCopy& copy) {
#if __CUDA_ARCH__ >= 900
  if (window.is_mapped) {
    if (warp_in_block() == 0) {
      const Buffer buffer(0, 0);
      const int x = copy.columns().first >> window.element_shift;
      buffer.set_up(1);
      Buffer::prefetch(window, x, copy.rows().first);
      wait_for_earlier_work();
      buffer.fetch(window, x, copy.rows().first);
      buffer.await(0);
    }
    wait_for_earlier_work();
    return __syncthreads();
  }
#endif
  wait_for_earlier_work();
  copy.start(window);
  WindowCopy::finish();
}

GS_INLINE int own_strip() { return (blockIdx.x * blockDim.x + threadIdx.x) / kWarpSize; }

template <class Columns, int... kIndex>
struct Strip {
  static constexpr int kGroups = sizeof...(kIndex);

  Columns columns[kGroups];

  GS_INLINE explicit Strip(const BandedRead& read)
      : columns{{read, {read, own_strip() * kGroups + kIndex}}...} {}
};

template <class Sample, class Output, int kChannels, Precision kPrecision, int kSteps>
GS_INLINE void scale_plane(const PlaneJob& job, int row_groups) {
  using Columns = ColumnGroup<Unpacker<Sample, kChannels>, kPrecision, kSteps>;
  using OwnStrip = std::conditional_t<kChannels == 1, Strip<Columns, 0, 1>, Strip<Columns, 0>>;

  const int block_y = blockIdx.y - job.first_block_row;
  const WindowCopy copy(job.window, blockIdx.x, block_y);
  const OwnStrip strip(job.read);
  const RowGroups rows(job.read.y, block_y, row_groups);

  fetch_window(job.window, copy);

  const int left = own_strip() * OwnStrip::kGroups * kGroup;
  if (left >= job.destination.width) return;
  const int top = block_y * row_groups * kGroup;
  const int turns = min(row_groups, (job.destination.height - top + kGroup - 1) / kGroup);
#pragma unroll 1
  for (int turn = 0; turn < turns; ++turn) {
    Tile tiles[OwnStrip::kGroups][kChannels];
    resample(strip.columns, job.read.y, rows[turn], tiles);
    write_tiles<Output>(job, tiles, left, top + turn * kGroup + own_row());
  }
}

template <class Sample, class Output, Precision kPrecision, int kSteps>
GS_INLINE void scale_planes(const PlanesParams& params) {
  let_next_kernel_start();
  int index = 0;
#pragma unroll
  for (int later = 1; later < kMaxPlanes; ++later) {
    if (later < params.job_count && blockIdx.y >= params.jobs[later].first_block_row) index = later;
  }
  const PlaneJob& job = params.jobs[index];
  if (blockIdx.x >= job.blocks_across) return;
  if (job.read.shared.pixel_bytes == sizeof(Sample)) {
    scale_plane<Sample, Output, 1, kPrecision, kSteps>(job, params.row_groups);
  } else {
    scale_plane<Sample, Output, 2, kPrecision, kSteps>(job, params.row_groups);
  }
}

}  // namespace

#define GS_KERNEL(name, Sample, Output, precision, steps)              \
  extern "C" __global__ void __launch_bounds__(kMaxStrips* kWarpSize)  \
      name##_##steps(const __grid_constant__ PlanesParams params) {    \
    scale_planes<Sample, Output, Precision::precision, steps>(params); \
  }
#define GS_KERNELS(...)     \
  GS_KERNEL(__VA_ARGS__, 0) \
  GS_KERNEL(__VA_ARGS__, 1) \
  GS_KERNEL(__VA_ARGS__, 2) \
  GS_KERNEL(__VA_ARGS__, 3) \
  GS_KERNEL(__VA_ARGS__, 4)
static_assert(kMaxResidentSteps == 4);

// Other combinations are rare, and go to the pixel kernel.
GS_KERNELS(planes_byte_byte, uint8_t, uint8_t, kHalf)
GS_KERNELS(planes_word_byte, uint16_t, uint8_t, kHalf)
GS_KERNELS(planes_word_word, uint16_t, uint16_t, kSplit)

}  // namespace gs::cuda

#endif
