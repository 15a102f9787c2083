// The kernel for ordinary video: every plane of a frame in one launch, each keeping its channels.
// A warp takes a strip of columns, and walks down it.

#include "cuda/device/store.cuh"
#include "cuda/tensor/kernels/antiring.cuh"
#include "cuda/tensor/kernels/entry.cuh"
#include "cuda/tensor/kernels/resident.cuh"
#include "cuda/tensor/kernels/split_k.cuh"
#include "cuda/tensor/kernels/strip.cuh"
#include "cuda/tensor/kernels/tile_scheduler.cuh"

namespace gs::cuda {
namespace {

// `left` is the strip's first column, and y the thread's upper row.
template <class Sample, int kGroups, int kChannels>
GS_INLINE void write_tiles(const PlaneJob& job, MmaTile (&tiles)[kGroups][kChannels], int left,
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

  const TargetPlane& plane = destination.planes[0];
  const int bottom = destination.height;
  if (kPixelBytes <= 2 && destination.turned_alignment != 0) {
#pragma unroll
    for (int group = 0; group < kGroups; ++group) {
      if (!store_turned(destination, plane, x + group * kGroup, y, quads[group]))
        store_raggedly<kPixelBytes>(destination, plane, x + group * kGroup, y, bottom,
                                    quads[group]);
    }
  } else if constexpr (kPixelBytes == 1) {
    // Neighbouring threads trade quads, so that each store fills whole sectors.
    const bool odd = own_quad() % 2 != 0;
    Stored<2> rows[2];
#pragma unroll
    for (int row = 0; row < 2; ++row)
      rows[row] = trade_with_neighbour(odd, quads[0][row].at[0], quads[1][row].at[0]);
    store_rows<1>(destination, plane, odd ? x + kGroup - kQuad : x, y, bottom, rows);
  } else if constexpr (kPixelBytes == 3) {
    store_triples(destination, plane, x, y, quads[0]);
  } else {
#pragma unroll
    for (int group = 0; group < kGroups; ++group) {
      store_rows<kPixelBytes>(destination, plane, x + group * kGroup, y, bottom, quads[group]);
    }
  }
}

// Leaves codes with the centre taken off, as any other reader would.
template <int kAlpha>
GS_INLINE void divide_by_alpha(MmaTile (&tiles)[kMaxChannels]) {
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

template <KernelId kId, class Reader, class Scheduler>
GS_INLINE void run_task(const PlanesParams& params, const TilePlace& tile,
                        const Scheduler& scheduler) {
  using Output = SampleOf<kVariant<kId>.planes.output>;
  constexpr Precision kPrecision = kVariant<kId>.precision;
  constexpr int kSteps = kVariant<kId>.planes.resident_steps;
  using Strip = std::conditional_t<kSteps == 0, WideStrip<Reader, kPrecision>,
                                   ResidentStrip<Reader, kPrecision, kSteps>>;
  const PlaneJob& job = params.jobs[tile.job];
  const Task& task = scheduler.task();
  const unsigned first_group = (tile.x * params.strips + task.strip) * Strip::kGroups;
  const SplitK& split_k = params.schedule.split_k;
  RowGroups row_groups(task, tile.y * params.row_groups, job.destination);
  Group rows = group_of(job.read.y, row_groups.first);
  const Strip strip = [&] {
    if constexpr (kSteps == 0) {
      return Strip(job.read, first_group, scheduler.buffer_address(), task.slice * split_k.steps,
                   split_k.steps);
    } else {
      return Strip(job.read, first_group, scheduler.buffer_address());
    }
  }();
  scheduler.await_windows();

  const int left = first_group * kGroup;
  const bool is_split = kHasSplitK && kSteps == 0 && split_k.count > 1;
  if (is_split) {
    // Outside the picture too, or its barrier would fall behind.
    row_groups.end = row_groups.first + 1;
  } else if (left >= job.destination.width) {
    return;
  }
#pragma unroll 1
  for (unsigned row_group = row_groups.first; row_group < row_groups.end; ++row_group) {
    MmaTile tiles[Strip::kGroups][Strip::kChannels];
    strip.compute(rows, tiles);
    if (is_split && !reduce_split_k(split_k, scheduler, tiles)) return;
    if (row_group + 1 < row_groups.end) rows = group_of(job.read.y, row_group + 1);
    if constexpr (Reader::kAlpha != kNoAlpha) divide_by_alpha<Reader::kAlpha>(tiles[0]);
    if (kVariant<kId>.planes.limits_ringing && job.read.antiring.strength > 0) {
#pragma unroll
      for (int group = 0; group < Strip::kGroups; ++group) {
        RingingLimiter<SampleOf<kVariant<kId>.sample>>(job.read, scheduler.buffer_address(),
                                                       first_group + group, row_group)
            .limit(tiles[group]);
      }
    }
    write_tiles<Output>(job, tiles, left, row_group * kGroup + own_row());
  }
}

GS_INLINE TilePlace place_of(const PlanesParams& params, unsigned tile) {
  int index = 0;
#pragma unroll
  for (int later = 1; later < kMaxPlanes; ++later) {
    if (tile >= params.jobs[later].first_tile) index = later;
  }
  const PlaneJob& job = params.jobs[index];
  tile -= job.first_tile;
  return {index, static_cast<int>(job.tiles_across.remainder_of(tile)),
          static_cast<int>(job.tiles_across.quotient_of(tile)), &job.window, 1};
}

// A plane's pixels are those of one reader or of the other.
template <PlaneChannels kChannels, class Sample>
struct Readers {
  using One = WeightedBytes<kChannels == PlaneChannels::kAlphaFirst ? 0 : 3>;
  using Other = One;
};

template <class Sample>
struct Readers<PlaneChannels::kOneOrTwo, Sample> {
  using One = Unpacker<Sample, 1>;
  using Other = Unpacker<Sample, 2>;
};

template <class Sample>
struct Readers<PlaneChannels::kThreeOrFour, Sample> {
  using One = Unpacker<Sample, 3>;
  using Other = Unpacker<Sample, 4>;
};

template <KernelId kId>
GS_INLINE void scale_planes(const PlanesParams& params) {
  using Pair = Readers<kVariant<kId>.planes.channels, SampleOf<kVariant<kId>.sample>>;
  using Reader = typename Pair::One;
  using OtherReader = typename Pair::Other;

  if constexpr (kHasSplitK && kVariant<kId>.planes.resident_steps == 0)
    set_up_split_k(params.schedule.split_k);
  const auto locate = [&](unsigned tile) { return place_of(params, tile); };
#pragma unroll 1
  for (TileScheduler scheduler(params.schedule, locate); !scheduler.is_over(); scheduler.next()) {
    const TilePlace tile = scheduler.place();
    if (std::is_same_v<Reader, OtherReader> ||
        params.jobs[tile.job].read.shared.pixel_bytes == Reader::kPixelBytes) {
      run_task<kId, Reader>(params, tile, scheduler);
    } else {
      run_task<kId, OtherReader>(params, tile, scheduler);
    }
    scheduler.release_windows();
  }
  wait_for_previous_kernel();  // so that whatever waits for this one has both
}

}  // namespace

#define GS_ENTRY(name, warps, twin, ...) GS_ENTRY_##twin(name, PlanesParams, scale_planes)
GS_FOR_EACH_PLANES_KERNEL(GS_ENTRY)

}  // namespace gs::cuda
