// The tensor-core kernel for one pass of any kind: a warp brings every channel of a tile together
// before it writes, so planes may be packed, mixed, relit or laid out anew.
#if __CUDA_ARCH__ >= 800

#include "cuda/kernels/lanes.cuh"
#include "cuda/kernels/overlap.cuh"
#include "cuda/kernels/products.cuh"

namespace gs::cuda {
namespace {

using TileLanes = Lanes<2>;

// Fills `kChannels` of the tiles, from `first`.
template <class Sample, int kChannels, bool kSplit>
GS_INLINE void read_tiles(const Window& window, ColumnStart start, int row_group, int first,
                          Tile (&all)[kMaxChannels]) {
  const ColumnGroup<Sample, kChannels, kSplit, 0> columns[] = {{window, start}};
  const Group rows = window.y.groups[row_group];
  Tile tiles[1][kChannels];
  if (window.copies) {
    columns[0].copy(rows.start, tiles[0]);
  } else {
    resample(columns, window.y, rows, tiles);
  }
#pragma unroll
  for (int channel = 0; channel < kChannels; ++channel) all[first + channel] = tiles[0][channel];
}

template <class Sample, bool kSplit>
GS_INLINE void read_all(const PixelsParams& params, const ColumnStart (&starts)[kMaxPixelReads],
                        int row_group, Tile (&tiles)[kMaxChannels]) {
  const auto read = [&](int index, auto channels) {
    read_tiles<Sample, channels(), kSplit>(params.windows[index], starts[index], row_group, index,
                                           tiles);
  };
  if (params.read_count == 0) return;
  if (params.windows[0].shape.channels > 1) {
    return with_channels(params.windows[0].shape.channels, [&](auto channels) {
      if constexpr (channels() > 1) read(0, channels);
    });
  }
  read(0, Constant<1>());
  if (params.read_count == 1) return;
  if (params.windows[1].shape.channels == 2) return read(1, Constant<2>());
  read(1, Constant<1>());
  if (params.read_count == 3) read(2, Constant<1>());
}

GS_INLINE void mix_tiles(const PixelsParams& params, const Tile (&tiles)[kMaxChannels],
                         TileLanes& lanes) {
  const auto add = [&](int channel, int lane) {
#pragma unroll
    for (int i = 0; i < TileLanes::kPixels; ++i) {
      lanes.at[lane][i] = fmaf(params.mix[channel][lane], tiles[channel].at(i / kQuad, i % kQuad),
                               lanes.at[lane][i]);
    }
  };
#pragma unroll
  for (int lane = 0; lane < kLanes; ++lane) {
#pragma unroll
    for (float& value : lanes.at[lane]) value = params.bias[lane];
    // Three lanes are nearly always wanted, and testing for fewer would cost more than it saves.
    if (lane == kLanes - 1 && !params.mixes_last_lane) break;
#pragma unroll
    for (int channel = 0; channel < kMaxChannels - 1; ++channel) add(channel, lane);
  }
  if (params.channels < kMaxChannels) return;
#pragma unroll
  for (int lane = 0; lane < kLanes; ++lane) add(kMaxChannels - 1, lane);
}

template <class Sample, bool kSplit, bool kRelights>
GS_INLINE void run_pass(const PixelsParams& params) {
  const Overlap overlap(params.turn);
  ColumnStart starts[kMaxPixelReads];
#pragma unroll
  for (int index = 0; index < kMaxPixelReads; ++index) {
    if (index < params.read_count) starts[index] = {params.windows[index], own_strip()};
  }
  overlap.wait_for_frames();
#pragma unroll
  for (int index = 0; index < kMaxPixelReads; ++index) {
    if (index < params.read_count)
      WindowCopy(params.windows[index], blockIdx.x, blockIdx.y).start();
  }
  WindowCopy::finish();

  const Destination& destination = params.destination;
  if (own_strip() * kGroup >= destination.width) return;
  const int x = own_strip() * kGroup + own_quad() * kQuad;
  const int first = blockIdx.y * params.row_groups;
  const int end = min(first + params.row_groups, (destination.height + kGroup - 1) / kGroup);
#pragma unroll 1
  for (int row_group = first; row_group < end; ++row_group) {
    Tile tiles[kMaxChannels];
    read_all<Sample, kSplit>(params, starts, row_group, tiles);
    TileLanes lanes;
    mix_tiles(params, tiles, lanes);
    if constexpr (kRelights) lanes.relight(params.light, params.recodes, destination.lanes);
    lanes.write(destination, x, row_group * kGroup + own_row());
  }
}

}  // namespace

#define GS_KERNEL(name, Sample, split, relights)                     \
  extern "C" __global__ void __launch_bounds__(kMaxTensorThreads, 4) \
      name(const __grid_constant__ PixelsParams params) {            \
    run_pass<Sample, split, relights>(params);                       \
  }

GS_KERNEL(pixels_byte, uint8_t, false, false)
GS_KERNEL(pixels_byte_split, uint8_t, true, false)
GS_KERNEL(pixels_byte_split_light, uint8_t, true, true)
GS_KERNEL(pixels_word, uint16_t, false, false)
GS_KERNEL(pixels_word_split, uint16_t, true, false)
GS_KERNEL(pixels_word_split_light, uint16_t, true, true)

}  // namespace gs::cuda

#endif
