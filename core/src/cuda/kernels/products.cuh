// Resamples a tile of 16x16 pixels as two matrix products on the tensor cores.
//
//   along:  T' = Wx * In'    16 outputs x 8 source rows, for each step of 16 source pixels
//   down:   Out = Wy * T     16 outputs x 8 columns, for each step of 16 source rows
//
// A thread's share of T' is just its share of T as the next operand, so T stays in registers. The
// host orders Wx (band.cpp) so that a thread starts and ends with quads of neighbouring pixels:
// thread i has quad i % 4 of rows i / 4 and i / 4 + 8.
#pragma once

#include <cuda_fp16.h>

#include "cuda/kernels/unpack.cuh"
#include "cuda/kernels/window.cuh"

namespace gs::cuda {

constexpr int kHalfGroup = kGroup / 2;

GS_INLINE int thread_in_warp() { return threadIdx.x % kWarpSize; }
GS_INLINE int own_row() { return thread_in_warp() / 4; }
GS_INLINE int own_quad() { return thread_in_warp() % 4; }

// The shuffle tells the compiler that the whole warp has the same value.
GS_INLINE int warp_in_block() { return __shfl_sync(~0U, threadIdx.x / kWarpSize, 0); }

// One thread's share of a 16x8 matrix of sums.
struct Sums {
  float at[4] = {};

  GS_INLINE void add(const Fragment& weights, const Operand& values) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(at[0]), "+f"(at[1]), "+f"(at[2]), "+f"(at[3])
        : "r"(weights.pairs[0]), "r"(weights.pairs[1]), "r"(weights.pairs[2]),
          "r"(weights.pairs[3]), "r"(values.pairs[0]), "r"(values.pairs[1]));
  }
};

// One channel of 16x16 pixels, as two 16x8 halves.
struct Tile {
  Sums halves[2];

  // Of a finished tile: `lower` is 0 for this thread's upper row, 1 for its lower.
  GS_INLINE float at(int lower, int pixel) const {
    return halves[pixel / 2].at[2 * lower + pixel % 2];
  }
};

// One step's weights.
struct Weights {
  Fragment rounded;
  Fragment lost;

  GS_INLINE void load(const Fragment* own, int step, bool with_lost) {
    const auto fetch = [](const Fragment* from) {
      const uint4 words = __ldg(reinterpret_cast<const uint4*>(from));
      return Fragment{{words.x, words.y, words.z, words.w}};
    };
    own += step * (with_lost ? 2 * kWarpSize : kWarpSize);
    rounded = fetch(own);
    if (with_lost) lost = fetch(own + kWarpSize);
  }
};

// Where a thread finds its part of one group of output columns.
struct ColumnStart {
  const Fragment* fragments = nullptr;
  int offset = 0;  // in shared memory

  ColumnStart() = default;

  GS_INLINE ColumnStart(const BandedRead& read, int index) {
    const Group group = read.x.groups[index];
    fragments = read.x.fragments + (group.fragment + thread_in_warp());
    offset = read.shared.offset + own_row() * read.shared.pitch +
             (group.start + own_quad() * kQuad) * read.shared.pixel_bytes;
  }
};

// The first product for one group of output columns. With kSteps above 0 the band has that many
// steps and its weights stay in registers; with 0 they are fetched as needed.
template <class Sample, int kChannels, Precision kPrecision, int kSteps>
class ColumnGroup {
 public:
  GS_INLINE ColumnGroup(const BandedRead& read, ColumnStart start)
      : unpacker_(read.shared.sample),
        steps_(read.x.steps),
        pitch_(read.shared.pitch),
        offset_(start.offset),
        fragments_(start.fragments) {
#pragma unroll
    for (int step = 0; step < kSteps; ++step) resident_[step].load(fragments_, step, kWithLost);
  }

  // The finished tiles, for a read that copies.
  GS_INLINE void copy(int row, Tile (&tiles)[kChannels]) const {
#pragma unroll
    for (int lower = 0; lower < 2; ++lower) {
      Operand pixels[kChannels];
      unpacker_.load(shared_memory + offset_ + (row + lower * kHalfGroup) * pitch_, pixels);
#pragma unroll
      for (int i = 0; i < 2 * kChannels; ++i) {
        const float2 pair =
            __half22float2(reinterpret_cast<const __half2&>(pixels[i / 2].pairs[i % 2]));
        tiles[i / 2].halves[i % 2].at[2 * lower] = pair.x;
        tiles[i / 2].halves[i % 2].at[2 * lower + 1] = pair.y;
      }
    }
  }

  // Filters the window's rows [row, row + 16).
  GS_INLINE void filter(int row, Tile (&tiles)[kChannels]) const {
    const uint8_t* from = shared_memory + offset_ + row * pitch_;
    if constexpr (kSteps > 0) {
#pragma unroll
      for (int step = 0; step < kSteps; ++step) add_step(resident_[step], from, step, tiles);
    } else {
      const auto fetch_and_add = [&](int step) {
        Weights weights;
        weights.load(fragments_, step, kWithLost);
        add_step(weights, from, step, tiles);
      };
      fetch_and_add(0);  // apart, so that the sums need no zeroing
#pragma unroll 1
      for (int step = 1; step < steps_; ++step) fetch_and_add(step);
    }
  }

 private:
  static constexpr int kPixelBytes = kChannels * sizeof(Sample);
  static constexpr bool kWithLost = kPrecision >= Precision::kSplitWeights;

  GS_INLINE void add_step(const Weights& weights, const uint8_t* from, int step,
                          Tile (&tiles)[kChannels]) const {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      Operand pixels[kChannels];
      unpacker_.load(from + half * kHalfGroup * pitch_ + step * kGroup * kPixelBytes, pixels);
#pragma unroll
      for (int channel = 0; channel < kChannels; ++channel) {
        Sums& sums = tiles[channel].halves[half];
        if constexpr (kWithLost) sums.add(weights.lost, pixels[channel]);
        sums.add(weights.rounded, pixels[channel]);
      }
    }
  }

  Unpacker<Sample, kChannels> unpacker_;
  int steps_;
  int pitch_;
  int offset_;
  const Fragment* fragments_;
  Weights resident_[kSteps > 0 ? kSteps : 1];
};

// Rounds columns [8 * half, 8 * half + 8) of the first product to fp16, and leaves in `along` what
// the rounding lost.
GS_INLINE Operand take_operand(Tile& along, int half) {
  Operand operand;
#pragma unroll
  for (int pair = 0; pair < 2; ++pair) {
    float* values = along.halves[pair].at + 2 * half;
    const __half2 rounded = __floats2half2_rn(values[0], values[1]);
    values[0] -= __low2float(rounded);
    values[1] -= __high2float(rounded);
    operand.pairs[pair] = reinterpret_cast<const uint32_t&>(rounded);
  }
  return operand;
}

// Makes one group of output rows for each of the column groups. Code for kHalf serves kSplitDown
// too.
template <class Sample, int kChannels, Precision kPrecision, int kSteps, int kGroups>
GS_INLINE void resample(
    const ColumnGroup<Sample, kChannels, kPrecision, kSteps> (&columns)[kGroups], const Band& band,
    Group rows, Tile (&tiles)[kGroups][kChannels]) {
  const bool with_lost = kPrecision >= Precision::kSplitWeights || band.parts > 1;
  const Fragment* fragments = band.fragments + (rows.fragment + thread_in_warp());
  int step = 0;
#pragma unroll 1
  do {
    Weights weights;
    weights.load(fragments, step, with_lost);
    Operand values[kGroups][kChannels][2];
#pragma unroll
    for (int group = 0; group < kGroups; ++group) {
      Tile along[kChannels];
      columns[group].filter(rows.start + step * kGroup, along);
#pragma unroll
      for (int i = 0; i < 2 * kChannels; ++i) {
        Sums& sums = tiles[group][i / 2].halves[i % 2];
        Operand& value = values[group][i / 2][i % 2];
        value = take_operand(along[i / 2], i % 2);
        sums.add(weights.rounded, value);
        if constexpr (kPrecision == Precision::kSplit)
          sums.add(weights.rounded, take_operand(along[i / 2], i % 2));
      }
    }
    if (!with_lost) continue;
#pragma unroll
    for (int group = 0; group < kGroups; ++group) {
#pragma unroll
      for (int i = 0; i < 2 * kChannels; ++i) {
        tiles[group][i / 2].halves[i % 2].add(weights.lost, values[group][i / 2][i % 2]);
      }
    }
  } while (++step < band.steps);
}

}  // namespace gs::cuda
