// The tensor-core kernel for any stage: a warp brings every channel of a tile together before it
// writes, so planes may be packed, mixed, relit or laid out anew. A block does both passes for its
// part of the picture, so that they share the source in shared memory.
#if __CUDA_ARCH__ >= 800

#include "cuda/kernels/lanes.cuh"
#include "cuda/kernels/products.cuh"

namespace gs::cuda {
namespace {

// Packed RGB has kernels of its own, because its tiles take the most registers.
template <class SampleType, Precision kPrecisionValue, bool kIsPacked, bool kHasLight>
struct Variant {
  using Sample = SampleType;
  static constexpr Precision kPrecision = kPrecisionValue;
  static constexpr bool kPacked = kIsPacked;
  static constexpr bool kRelights = kHasLight;
};

// A warp's column of tiles.
template <class Kind>
class Strip {
 public:
  GS_INLINE Strip(const PassJob& job, int index) : job_(job) {
#pragma unroll
    for (int read = 0; read < (Kind::kPacked ? 1 : kMaxPixelReads); ++read) {
      if (read < job.read_count) starts_[read] = {job.reads[read], index};
    }
  }

  GS_INLINE void compute(int row_group, Lanes<2>& lanes) const {
    Tile tiles[kMaxChannels];
    const auto has_channels = [&](int read, int channels) {
      return job_.reads[read].shared.pixel_bytes == channels * sizeof(typename Kind::Sample);
    };
    if constexpr (Kind::kPacked) {
      if (has_channels(0, 3)) {
        resample_read<3>(0, row_group, tiles);
        return mix<3>(tiles, lanes);
      }
      resample_read<4>(0, row_group, tiles);
      return mix<4>(tiles, lanes);
    } else {
      if (job_.read_count == 0) return mix<0>(tiles, lanes);
      if (has_channels(0, 2)) {
        resample_read<2>(0, row_group, tiles);
        return mix<2>(tiles, lanes);
      }
      resample_read<1>(0, row_group, tiles);
      if (job_.read_count == 1) return mix<1>(tiles, lanes);
      if (has_channels(1, 2)) {
        resample_read<2>(1, row_group, tiles);
      } else {
        resample_read<1>(1, row_group, tiles);
        if (job_.read_count == 2) return mix<2>(tiles, lanes);
        resample_read<1>(2, row_group, tiles);
      }
      mix<3>(tiles, lanes);
    }
  }

 private:
  // Only a single channel comes before another read, so a read's index is its first tile's too.
  template <int kChannels>
  GS_INLINE void resample_read(int index, int row_group, Tile (&all)[kMaxChannels]) const {
    const BandedRead& read = job_.reads[index];
    const ColumnGroup<typename Kind::Sample, kChannels, Kind::kPrecision, 0> columns[] = {
        {read, starts_[index]}};
    const Group rows = read.y.groups[row_group];
    Tile tiles[1][kChannels];
    if (read.copies) {
      columns[0].copy(rows.start, tiles[0]);
    } else {
      resample(columns, read.y, rows, tiles);
    }
#pragma unroll
    for (int channel = 0; channel < kChannels; ++channel) all[index + channel] = tiles[0][channel];
  }

  template <int kChannels>
  GS_INLINE void mix(const Tile (&tiles)[kMaxChannels], Lanes<2>& lanes) const {
#pragma unroll
    for (int lane = 0; lane < kLanes; ++lane) {
#pragma unroll
      for (float& value : lanes.at[lane]) value = job_.bias[lane];
      if (lane == kLanes - 1 && !job_.mixes_last_lane) break;
#pragma unroll
      for (int term = 0; term < kChannels * Lanes<2>::kPixels; ++term) {
        const int channel = term / Lanes<2>::kPixels;
        const int i = term % Lanes<2>::kPixels;
        lanes.at[lane][i] += job_.mix[lane][channel] * tiles[channel].at(i / kQuad, i % kQuad);
      }
    }
  }

  const PassJob& job_;
  ColumnStart starts_[kMaxPixelReads];
};

// A row at a time, so that the loop fits in the instruction cache.
GS_INLINE void relight_and_write(const PassJob& job, const Light& light, const Lanes<2>& both,
                                 int x, int y) {
#pragma unroll 1
  for (int lower = 0; lower < 2; ++lower) {
    Lanes<1> row;
#pragma unroll
    for (int i = 0; i < kLanes * kQuad; ++i) {
      const float* values = both.at[i / kQuad] + i % kQuad;
      row.at[i / kQuad][i % kQuad] = lower != 0 ? values[kQuad] : values[0];
    }
    row.relight(light, job.recodes, job.destination.lanes);
    row.write(job.destination, x, y + lower * kRowGap);
  }
}

template <class Kind>
GS_INLINE void run_passes(const PixelsParams& params) {
  let_next_kernel_start();
  const int warp = warp_in_block();
  const bool is_second = warp >= params.jobs[0].strips;
  const PassJob& job = params.jobs[is_second ? 1 : 0];
  const int index = blockIdx.x * job.strips + (is_second ? warp - params.jobs[0].strips : warp);
  const Strip<Kind> strip(job, index);

  constexpr int kWindows = Kind::kPacked ? 1 : kMaxPlanes;
  WindowCopy copies[kWindows];
#pragma unroll
  for (int i = 0; i < kWindows; ++i) {
    if (i < params.window_count)
      copies[i] = {params.windows[i], static_cast<int>(blockIdx.x), static_cast<int>(blockIdx.y)};
  }
  wait_for_earlier_work();
#pragma unroll
  for (int i = 0; i < kWindows; ++i) {
    if (i < params.window_count) copies[i].start(params.windows[i]);
  }
  WindowCopy::finish();

  if (index * kGroup >= job.destination.width) return;
  const int x = index * kGroup + own_quad() * kQuad;
  const int first = blockIdx.y * job.row_groups;
  const int end = min(first + job.row_groups, (job.destination.height + kGroup - 1) / kGroup);
#pragma unroll 1
  for (int row_group = first; row_group < end; ++row_group) {
    Lanes<2> lanes;
    strip.compute(row_group, lanes);
    const int y = row_group * kGroup + own_row();
    if constexpr (Kind::kRelights) {
      relight_and_write(job, params.light, lanes, x, y);
    } else {
      lanes.write(job.destination, x, y);
    }
  }
}

}  // namespace

#define GS_KERNEL(name, Sample, precision, packed, relights)                               \
  extern "C" __global__ void __launch_bounds__(2 * kMaxStrips * kWarpSize, packed ? 2 : 3) \
      name(const __grid_constant__ PixelsParams params) {                                  \
    run_passes<Variant<Sample, Precision::precision, packed, relights>>(params);           \
  }

GS_KERNEL(pixels_byte, uint8_t, kSplitWeights, false, false)
GS_KERNEL(pixels_byte_split, uint8_t, kSplit, false, false)
GS_KERNEL(pixels_byte_light, uint8_t, kSplit, false, true)
GS_KERNEL(pixels_word, uint16_t, kSplitWeights, false, false)
GS_KERNEL(pixels_word_split, uint16_t, kSplit, false, false)
GS_KERNEL(pixels_word_light, uint16_t, kSplit, false, true)
GS_KERNEL(pixels_packed, uint8_t, kHalf, true, false)
GS_KERNEL(pixels_packed_split, uint8_t, kSplit, true, false)
GS_KERNEL(pixels_packed_light, uint8_t, kSplit, true, true)

}  // namespace gs::cuda

#endif
