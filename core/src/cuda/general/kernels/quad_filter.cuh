// The two filters of the general kernel. In both a thread makes four outputs in each of four lines,
// so that a load of values and one of weights feed sixteen multiplications.
#pragma once

#include "base/arithmetic.hpp"
#include "cuda/device/address.cuh"
#include "cuda/device/shared.cuh"
#include "cuda/general/kernels/load.cuh"
#include "cuda/general/kernels/tap_slice.cuh"

namespace gs::cuda {

struct alignas(kChunkBytes) FloatQuad {
  float at[kQuad];
};

GS_INLINE FloatQuad& shared_quad(int offset) {
  return *reinterpret_cast<FloatQuad*>(shared_memory + offset);
}

// The slab is at the start of shared memory. Its stacks start on whole quads.
GS_INLINE int slab_offset(int column, int row_quad) {
  return (column * kColumnStackBytes + row_quad * kChunkBytes) & -kChunkBytes;
}

// Within a stack of sums, the same rows of all row quads lie together.
GS_INLINE int sums_offset(int row_quad, int row) {
  return (row * kRowQuads + row_quad) * kChunkBytes;
}

template <class Value>
GS_INLINE Value load_table(const Value* entry) {
  static_assert(sizeof(Value) == sizeof(int4));
  const int4 words = __ldg(reinterpret_cast<const int4*>(entry));
  Value value;
  memcpy(&value, &words, sizeof value);
  return value;
}

struct QuadSums {
  FloatQuad lines[kQuad] = {};

  // Skipping the zeros keeps an infinity from the outputs that it has no part in.
  template <bool kMayBeInfinite>
  GS_INLINE void add(const QuadWeights& weights, const float (&values)[kQuad]) {
#pragma unroll
    for (int i = 0; i < kQuad * kQuad; ++i) {
      float& sum = lines[i % kQuad].at[i / kQuad];
      const float weight = weights.at[i / kQuad];
      if (!kMayBeInfinite || weight != 0) sum = fmaf(weight, values[i % kQuad], sum);
    }
  }

  // By the threads that have the slices of one row quad, among eight neighbours.
  GS_INLINE void add_other_slices(TapSlice slice) {
    const unsigned every_slice = 0xFFU / ((1U << slice.row_quads) - 1);
    const unsigned threads = every_slice
                             << (threadIdx.x % kWarpSize - slice.worker + slice.row_quad());
#pragma unroll 1
    for (int gap = slice.row_quads; gap < kRowQuads; gap *= 2) {
#pragma unroll
      for (int i = 0; i < kQuad * kQuad; ++i) {
        float& sum = lines[i / kQuad].at[i % kQuad];
        sum += __shfl_xor_sync(threads, sum, gap);
      }
    }
  }

  // `offset_of(line)` is in shared memory.
  template <class OffsetOf>
  GS_INLINE void store(OffsetOf offset_of) const {
#pragma unroll
    for (int line = 0; line < kQuad; ++line) shared_quad(offset_of(line)) = lines[line];
  }

  // Adds the sums to earlier ones, and keeps only what that rounds off: Kahan's summation.
  template <class OffsetOf>
  GS_INLINE void move_into(OffsetOf offset_of) {
#pragma unroll
    for (int line = 0; line < kQuad; ++line) {
      FloatQuad totals = shared_quad(offset_of(line));
#pragma unroll
      for (int i = 0; i < kQuad; ++i) {
        const float total = totals.at[i] + lines[line].at[i];
        lines[line].at[i] = isfinite(total) ? lines[line].at[i] - (total - totals.at[i]) : 0;
        totals.at[i] = total;
      }
      shared_quad(offset_of(line)) = totals;
    }
  }
};

// Filters four source columns into the slab. kBatch rows are asked for at a time.
template <class Sample, bool kWeighted, int kBatch, class Load>
GS_INLINE void filter_down(const GeneralRead& job, const QuadTaps& taps, Load load_row, int column,
                           int row_quad) {
  constexpr int kRun = kMaxPlainSumTaps / kBatch * kBatch;
  const auto in_slab = [&](int line) {
    return slab_offset(column, row_quad) + line * kRowQuads * kChunkBytes;
  };
  const SampleReader<Sample> reader(job.read.shape.sample);
  QuadSums sums;
#pragma unroll 1
  for (int run = 0; run == 0 || run < taps.sources.count; run += kRun) {
    const int end = min(run + kRun, taps.sources.count);
#pragma unroll 1
    for (int tap = run; tap < end; tap += kBatch) {
      SampleQuad<Sample> stored[kBatch] = {};
#pragma unroll
      for (int i = 0; i < kBatch; ++i) {
        if (i == 0 || tap + i < end) stored[i] = load_row(tap + i);
      }
      const QuadWeights* weights = job.down.weights + (taps.weights + tap);
#pragma unroll
      for (int i = 0; i < kBatch; ++i) {
        if (i > 0 && tap + i >= end) break;
        float values[kQuad];
        reader.centre(stored[i], values);
        if constexpr (kWeighted) weight_by_alpha(job.read, values);
        sums.add<std::is_floating_point_v<Sample>>(load_table(weights + i), values);
      }
    }
    if (run == 0) {
      sums.store(in_slab);
      sums = {};
    } else {
      sums.move_into(in_slab);
    }
  }
}

// Each warp filters with its own `taps`, into its own quad of the slab's rows.
template <class Sample, bool kWeighted>
GS_INLINE void fill_slab(const GeneralRead& job, const PlaneView& plane, const QuadTaps& taps,
                         Span samples) {
  using Quad = SampleQuad<Sample>;
  const int column = threadIdx.x % kWarpSize * kQuad;
  const int row_quad = threadIdx.x / kWarpSize;
  if (column >= samples.count) return;

  const uint8_t* top = plane.row(taps.sources.first) + (samples.first + column) * sizeof(Sample);
  if (alignment_of(plane) >= sizeof(Quad)) {
    // As many as there are registers for: the wait for memory is most of a block's life.
    constexpr int kBatch = kWeighted ? 4 : sizeof(Sample) == sizeof(float) ? 5 : 10;
    const auto load_row = [&](int row) {
      return load_aligned<Sample>(rows_below(top, row, static_cast<int>(plane.pitch)));
    };
    filter_down<Sample, kWeighted, kBatch>(job, taps, load_row, column, row_quad);
  } else {
    const auto load_row = [&](int row) {
      return load_bytewise<Sample>(top + row * plane.pitch, samples.count - column);
    };
    filter_down<Sample, kWeighted, 2>(job, taps, load_row, column, row_quad);
  }
}

// Adds the slices of each row quad into its first.
GS_INLINE void sum_slices_in_slab(int row_quads, int rows, Span samples) {
  const int column = threadIdx.x % kSlabSamples;
  if (column >= samples.count) return;
#pragma unroll 1
  for (int first = threadIdx.x / kSlabSamples; first * kQuad < rows;
       first += kGeneralThreads / kSlabSamples) {
    FloatQuad sums = shared_quad(slab_offset(column, first));
#pragma unroll 1
    for (int other = first + row_quads; other < kRowQuads; other += row_quads) {
      const FloatQuad more = shared_quad(slab_offset(column, other));
#pragma unroll
      for (int i = 0; i < kQuad; ++i) sums.at[i] += more.at[i];
    }
    shared_quad(slab_offset(column, first)) = sums;
  }
}

// Adds the slab's share to one channel of one quad of outputs.
template <bool kMayBeInfinite>
GS_INLINE void filter_along(const GeneralRead& job, const QuadTaps& taps, int channel, Span samples,
                            TapSlice slice, int sums_at, int carries_at) {
  const int row_quad = slice.row_quad();
  const int channels = job.read.shape.channels;
  const int first = taps.sources.first * channels + channel - samples.first;  // in the slab
  const int last = first + (taps.sources.count - 1) * channels;
  if (last < 0 || first >= kSlabSamples) return;
  const auto in_sums = [&](int row) { return sums_at + sums_offset(row_quad, row); };
  const auto in_carries = [&](int row) { return carries_at + sums_offset(row_quad, row); };

  QuadSums sums;
  int begin = 0;
  int end = taps.sources.count;
  if (first < 0) begin = ceil_div(-first, channels);
  if (last >= kSlabSamples) end = ceil_div(kSlabSamples - first, channels);
  if (first < 0 && slice.is_first()) {
#pragma unroll
    for (int row = 0; row < kQuad; ++row) sums.lines[row] = shared_quad(in_carries(row));
  }
  if (slice.row_quads < kRowQuads) {
    const Span own = slice.part_of(end - begin);
    end = begin + own.end();
    begin += own.first;
  }

  const QuadWeights* weights = job.along.weights + (taps.weights + begin);
  uint32_t address =
      shared_address((first + begin * channels) * kColumnStackBytes + row_quad * kChunkBytes);
  const auto add_taps = [&](auto count) {
#pragma unroll 1
    for (; end - begin >= count(); begin += count(), weights += count()) {
#pragma unroll
      for (int tap = 0; tap < count(); ++tap, address += channels * kColumnStackBytes) {
        const auto values =
            load_shared<FloatQuad>(address & ~(kChunkBytes - 1U));  // as slab_offset
        sums.add<kMayBeInfinite>(load_table(weights + tap), values.at);
      }
    }
  };
  add_taps(std::integral_constant<int, 4>());
  add_taps(std::integral_constant<int, 1>());
  if (slice.row_quads < kRowQuads) sums.add_other_slices(slice);
  if (!slice.is_first()) return;

  if (first >= 0) {
    sums.store(in_sums);
    sums = {};
  } else {
    sums.move_into(in_sums);
  }
  if (last >= kSlabSamples) sums.store(in_carries);
}

}  // namespace gs::cuda
