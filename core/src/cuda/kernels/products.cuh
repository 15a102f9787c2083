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

// The reduction tells the compiler that the whole warp has the same value.
GS_INLINE int warp_in_block() { return __reduce_max_sync(~0U, threadIdx.x / kWarpSize); }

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
  int fragment = 0;
  int offset = 0;  // in shared memory

  ColumnStart() = default;

  GS_INLINE ColumnStart(const BandedRead& read, int index) {
    const Group group = read.x.groups[index];
    fragment = group.fragment + thread_in_warp();
    offset = read.shared.offset + own_row() * read.shared.pitch +
             (group.start + own_quad() * kQuad) * read.shared.pixel_bytes;
  }
};

// Thread i holds the i-th row group of its block, which saves a load on the way to each one's
// weights.
class RowGroups {
 public:
  RowGroups() = default;

  GS_INLINE RowGroups(const Band& band, int block_y, int count)
      : held_(band.groups[block_y * count + min(thread_in_warp(), count - 1)]) {}

  GS_INLINE Group operator[](int index) const {
    return {__shfl_sync(~0U, held_.start, index), __shfl_sync(~0U, held_.fragment, index)};
  }

 private:
  Group held_;
};

// The first product for one group of output columns. With kSteps above 0 the band has that many
// steps and its weights stay in registers; with 0 they are fetched as needed.
template <class Reader, Precision kPrecision, int kSteps>
class ColumnGroup {
 public:
  static constexpr int kChannels = Reader::kChannels;

  GS_INLINE ColumnGroup(const BandedRead& read, ColumnStart start)
      : reader_(read.shared),
        steps_(read.x.steps),
        pitch_(read.shared.pitch),
        offset_(start.offset),
        fragments_(read.x.fragments + start.fragment) {
#pragma unroll
    for (int step = 0; step < kSteps; ++step) resident_[step].load(fragments_, step, kWithLost);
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
  static constexpr bool kWithLost = kPrecision >= Precision::kSplitWeights;

  GS_INLINE void add_step(const Weights& weights, const uint8_t* from, int step,
                          Tile (&tiles)[kChannels]) const {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      Operand pixels[kChannels];
      reader_.load(from + half * kHalfGroup * pitch_ + step * kGroup * Reader::kPixelBytes, pixels);
#pragma unroll
      for (int channel = 0; channel < kChannels; ++channel) {
        Sums& sums = tiles[channel].halves[half];
        if constexpr (kWithLost) sums.add(weights.lost, pixels[channel]);
        sums.add(weights.rounded, pixels[channel]);
      }
    }
  }

  Reader reader_;
  int steps_;
  int pitch_;
  int offset_;
  const Fragment* fragments_;
  Weights resident_[kSteps > 0 ? kSteps : 1];
};

// Rounds columns [8 * half, 8 * half + 8) of the first product to fp16.
GS_INLINE Operand round_to_operand(const Tile& along, int half) {
  Operand operand;
#pragma unroll
  for (int pair = 0; pair < 2; ++pair) {
    const float* values = along.halves[pair].at + 2 * half;
    const __half2 rounded = __floats2half2_rn(values[0], values[1]);
    operand.pairs[pair] = reinterpret_cast<const uint32_t&>(rounded);
  }
  return operand;
}

// Leaves in `along` what that rounding lost. A product with minus the identity takes far fewer
// instructions than widening and subtracting each value.
GS_INLINE void keep_what_is_lost(Tile& along, const Operand (&rounded)[2]) {
  constexpr uint32_t kMinusOne = 0xBC00;
  const uint32_t diagonal = own_quad() == own_row() / 2 ? kMinusOne << own_row() % 2 * 16 : 0;
#pragma unroll
  for (int pair = 0; pair < 2; ++pair) {
    float* at = along.halves[pair].at;
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+f"(at[0]), "+f"(at[1]), "+f"(at[2]), "+f"(at[3])
        : "r"(rounded[0].pairs[pair]), "r"(rounded[1].pairs[pair]), "r"(diagonal));
  }
}

// Makes one group of output rows for each of the column groups. Code for kHalf serves kSplitDown
// too.
template <class Reader, Precision kPrecision, int kSteps, int kGroups, int kChannels>
GS_INLINE void resample(const ColumnGroup<Reader, kPrecision, kSteps> (&columns)[kGroups],
                        const Band& band, Group rows, Tile (&tiles)[kGroups][kChannels]) {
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
      for (int channel = 0; channel < kChannels; ++channel) {
        Sums(&sums)[2] = tiles[group][channel].halves;
#pragma unroll
        for (int half = 0; half < 2; ++half) {
          values[group][channel][half] = round_to_operand(along[channel], half);
          sums[half].add(weights.rounded, values[group][channel][half]);
        }
        if constexpr (kPrecision == Precision::kSplit) {
          keep_what_is_lost(along[channel], values[group][channel]);
#pragma unroll
          for (int half = 0; half < 2; ++half)
            sums[half].add(weights.rounded, round_to_operand(along[channel], half));
        }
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
