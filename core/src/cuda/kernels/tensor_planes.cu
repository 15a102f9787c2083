// The kernel for ordinary video: every plane of a frame in one launch, each keeping its channels.
// A warp takes a strip of columns, and walks down it.
#if __CUDA_ARCH__ >= 800

#include "cuda/kernels/entry.cuh"
#include "cuda/kernels/parts.cuh"
#include "cuda/kernels/resident.cuh"
#include "cuda/kernels/store.cuh"
#include "cuda/kernels/strip.cuh"
#include "cuda/kernels/tour.cuh"

namespace gs::cuda {
namespace {

// `left` is the strip's first column, and y the thread's upper row.
template <class Sample, int kGroups, int kChannels>
GS_INLINE void write_tiles(const PlaneJob& job, Tile (&tiles)[kGroups][kChannels], int left,
                           int y) {
  constexpr int kPixelBytes = kChannels * sizeof(Sample);
  const Destination& destination = job.destination;
  const int x = left + own_quad() * kQuad;

  Stored<kPixelBytes> quads[kGroups][2];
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
    Stored<2> rows[2];
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      const uint32_t first = quads[0][row].at[0];
      const uint32_t second = quads[1][row].at[0];
      const uint32_t traded = __shfl_xor_sync(~0U, odd ? first : second, 1);
      rows[row] = {{odd ? traded : first, odd ? second : traded}};
    }
    store_rows<1>(destination, destination.planes[0], odd ? x + kGroup - kQuad : x, y, rows);
  } else if constexpr (kPixelBytes == 3) {
    store_triples(destination, destination.planes[0], x, y, quads[0]);
  } else {
#pragma unroll
    for (int group = 0; group < kGroups; ++group) {
      store_rows<kPixelBytes>(destination, destination.planes[0], x + group * kGroup, y,
                              quads[group]);
    }
  }
}

// Leaves codes with the centre taken off, as any other reader would.
template <int kAlpha>
GS_INLINE void divide_by_alpha(Tile (&tiles)[kMaxChannels]) {
#pragma unroll
  for (int i = 0; i < 2 * kQuad; ++i) {
    const float gain = real::reciprocal(tiles[kAlpha].halves[i / kQuad].at[i % kQuad]);
#pragma unroll
    for (int channel = 0; channel < kMaxChannels; ++channel) {
      float& value = tiles[channel].halves[i / kQuad].at[i % kQuad];
      value = channel == kAlpha ? fmaf(value, 1 / kAlphaScale, -128) : value * gain;
    }
  }
}

template <class Reader, class Output, Precision kPrecision, int kSteps, class Tour>
GS_INLINE void run_task(const PlanesParams& params, const BlockPlace& block, const Tour& tour) {
  using Strip = std::conditional_t<kSteps == 0, WideStrip<Reader, kPrecision>,
                                   ResidentStrip<Reader, kPrecision, kSteps>>;
  const PlaneJob& job = params.jobs[block.job];
  const Task& task = tour.task();
  const unsigned first_group = (block.x * params.strips + task.strip) * Strip::kGroups;
  const Parts& parts = params.itinerary.parts;
  Turns turns(task, block.y * params.row_groups, job.destination);
  Group rows = group_of(job.read.y, turns.first);
  const Strip strip = [&] {
    if constexpr (kSteps == 0) {
      return Strip(job.read, first_group, tour.buffer_address(), task.part * parts.steps,
                   parts.steps);
    } else {
      return Strip(job.read, first_group, tour.buffer_address());
    }
  }();
  tour.await_windows();

  const int left = first_group * kGroup;
  const bool is_part = kSteps == 0 && parts.count > 1;
  if (is_part) {
    turns.end = turns.first + 1;  // outside the picture too, or its barrier would fall behind
  } else if (left >= job.destination.width) {
    return;
  }
#pragma unroll 1
  for (unsigned turn = turns.first; turn < turns.end; ++turn) {
    Tile tiles[Strip::kGroups][Strip::kChannels];
    strip.compute(rows, tiles);
    if (is_part && !add_up_parts(parts, tour, tiles)) return;
    if (turn + 1 < turns.end) rows = group_of(job.read.y, turn + 1);
    if constexpr (Reader::kAlpha != kNoAlpha) divide_by_alpha<Reader::kAlpha>(tiles[0]);
    write_tiles<Output>(job, tiles, left, turn * kGroup + own_row());
  }
}

GS_INLINE BlockPlace place_of(const PlanesParams& params, unsigned block) {
  int index = 0;
#pragma unroll
  for (int later = 1; later < kMaxPlanes; ++later) {
    if (block >= params.jobs[later].first_block) index = later;
  }
  const PlaneJob& job = params.jobs[index];
  block -= job.first_block;
  return {index, static_cast<int>(job.blocks_across.remainder_of(block)),
          static_cast<int>(job.blocks_across.quotient_of(block)), &job.window, 1};
}

// A plane's pixels are those of one reader or of the other.
template <class Reader, class OtherReader, class Output, Precision kPrecision, int kSteps>
GS_INLINE void scale_planes(const PlanesParams& params) {
  if constexpr (kSteps == 0) set_up_parts(params.itinerary.parts);
  const auto locate = [&](unsigned block) { return place_of(params, block); };
#pragma unroll 1
  for (Tour tour(params.itinerary, locate); !tour.is_over(); tour.next()) {
    const BlockPlace block = tour.place();
    if (std::is_same_v<Reader, OtherReader> ||
        params.jobs[block.job].read.shared.pixel_bytes == Reader::kPixelBytes) {
      run_task<Reader, Output, kPrecision, kSteps>(params, block, tour);
    } else {
      run_task<OtherReader, Output, kPrecision, kSteps>(params, block, tour);
    }
    tour.leave_windows();
  }
}

}  // namespace

#define GS_PLANES(KERNEL, name, steps, warps, Sample, Output, precision) \
  KERNEL(                                                                \
      planes_##name##_##steps, warps, PlanesParams,                      \
      scale_planes<Unpacker<Sample, 1>, Unpacker<Sample, 2>, Output, Precision::precision, steps>)
#define GS_EVERY_WIDTH(KERNEL, name, warps_1, warps_2, warps_3, warps_4, ...) \
  GS_PLANES(KERNEL, name, 0, 16, __VA_ARGS__)                                 \
  GS_PLANES(KERNEL, name, 1, warps_1, __VA_ARGS__)                            \
  GS_PLANES(KERNEL, name, 2, warps_2, __VA_ARGS__)                            \
  GS_PLANES(KERNEL, name, 3, warps_3, __VA_ARGS__)                            \
  GS_PLANES(KERNEL, name, 4, warps_4, __VA_ARGS__)
static_assert(kMaxResidentSteps == 4);

// Other combinations are rare, and go to the pixel kernel.
GS_EVERY_WIDTH(GS_KERNEL_AND_BATCH, byte_byte, 32, 24, 24, 20, uint8_t, uint8_t, kSplitDown)
GS_EVERY_WIDTH(GS_KERNEL, word_byte, 32, 24, 24, 20, uint16_t, uint8_t, kSplitDown)
GS_EVERY_WIDTH(GS_KERNEL, word_word, 28, 24, 20, 16, uint16_t, uint16_t, kSplitWeights)
GS_KERNEL_AND_BATCH(
    planes_packed, 16, PlanesParams,
    scale_planes<Unpacker<uint8_t, 3>, Unpacker<uint8_t, 4>, uint8_t, Precision::kSplitDown, 0>)
GS_KERNEL(planes_alpha_first, 16, PlanesParams,
          scale_planes<WeightedBytes<0>, WeightedBytes<0>, uint8_t, Precision::kSplit, 0>)
GS_KERNEL(planes_alpha_last, 16, PlanesParams,
          scale_planes<WeightedBytes<3>, WeightedBytes<3>, uint8_t, Precision::kSplit, 0>)

}  // namespace gs::cuda

#endif
