// Resamples the tiles of a warp's strip in one read, for any count of steps.
#pragma once

#include "cuda/kernels/products.cuh"

namespace gs::cuda {

struct StripPlace {
  int index;  // of its group of columns
  int block_y;
  int row_groups;
  int offset;  // of the block's windows, in shared memory
};

// What a thread keeps of one read for a whole block.
struct StripStart {
  ColumnStart columns;
  RowGroups rows;

  GS_INLINE StripStart(const BandedRead& read, const StripPlace& place) {
    if (!read.is_used()) return;
    columns = {read, place.index};
    columns.offset += place.offset;
    rows = {read.y, place.block_y, place.row_groups};
  }
};

template <Precision kPrecision>
class StripTile {
  static_assert(kPrecision >= Precision::kSplitWeights);

 public:
  GS_INLINE StripTile(const BandedRead& read, const StripStart& start, int turn)
      : read_(read), columns_(start.columns), rows_(start.rows[turn]) {}

  // Up to `kBatch` steps down go through the first product together. They share its weights, and
  // the tensor cores need not wait for one to finish before they start on the next.
  template <int kBatch, class Reader>
  GS_INLINE void compute(const Reader& reader, Tile (&tiles)[Reader::kChannels]) const {
    if (!read_.is_used()) return clear(tiles);
    if (read_.copies) return copy(reader, tiles);
    if (read_.x.steps + read_.y.steps == 2) return take_one_step(reader, tiles);
    clear(tiles);
    add_steps<kBatch>(reader, corner(), down_fragment(), read_.y.steps, tiles);
  }

  // Enlarging needs no more, and so no loops.
  template <class Reader>
  GS_INLINE void take_one_step(const Reader& reader, Tile (&tiles)[Reader::kChannels]) const {
    Weights weights;
    weights.load(read_.y.fragments + down_fragment(), 0, true);
    Tile along[1][Reader::kChannels];
    add_along(reader, corner(), read_.x.fragments + columns_.fragment, along);
#pragma unroll
    for (int channel = 0; channel < Reader::kChannels; ++channel)
      filter_down(weights, along[0][channel], tiles[channel] = {});
  }

  template <class Reader>
  GS_INLINE void copy(const Reader& reader, Tile (&tiles)[Reader::kChannels]) const {
#pragma unroll
    for (int lower = 0; lower < 2; ++lower) {
      Operand pixels[Reader::kChannels];
      reader.load(shared_memory + corner() + lower * kHalfGroup * read_.shared.pitch, pixels);
#pragma unroll
      for (int i = 0; i < 2 * Reader::kChannels; ++i) {
        const float2 pair =
            __half22float2(reinterpret_cast<const __half2&>(pixels[i / 2].pairs[i % 2]));
        tiles[i / 2].halves[i % 2].at[2 * lower] = pair.x;
        tiles[i / 2].halves[i % 2].at[2 * lower + 1] = pair.y;
      }
    }
  }

 private:
  GS_INLINE int corner() const { return columns_.offset + rows_.start * read_.shared.pitch; }
  GS_INLINE int down_fragment() const { return rows_.fragment + thread_in_warp(); }

  // The compiler would otherwise do this ahead of every branch.
  template <int kChannels>
  static GS_INLINE void clear(Tile (&tiles)[kChannels]) {
    float zero;
    asm volatile("mov.f32 %0, 0f00000000;" : "=f"(zero));
#pragma unroll
    for (int i = 0; i < 2 * kChannels; ++i) tiles[i / 2].halves[i % 2] = {{zero, zero, zero, zero}};
  }

  template <int kBatch, class Reader>
  GS_INLINE void add_steps(const Reader& reader, int offset, int fragment, int steps,
                           Tile (&tiles)[Reader::kChannels]) const {
#pragma unroll 1
    for (; steps >= kBatch; steps -= kBatch) {
      Tile along[kBatch][Reader::kChannels];
      filter_along(reader, offset, along);
#pragma unroll
      for (int step = 0; step < kBatch; ++step) {
        Weights weights;
        weights.load(read_.y.fragments + fragment, step, true);
#pragma unroll
        for (int channel = 0; channel < Reader::kChannels; ++channel)
          filter_down(weights, along[step][channel], tiles[channel]);
      }
      offset += kBatch * kGroup * read_.shared.pitch;
      fragment += kBatch * 2 * kWarpSize;
    }
    if constexpr (kBatch > 1) {
      if (steps > 0) add_steps<kBatch - 1>(reader, offset, fragment, steps, tiles);
    }
  }

  template <class Reader, int kBatch>
  GS_INLINE void filter_along(const Reader& reader, int offset,
                              Tile (&along)[kBatch][Reader::kChannels]) const {
    const Fragment* fragments = read_.x.fragments + columns_.fragment;
    int step = 0;
#pragma unroll 1
    do {
      add_along(reader, offset, fragments, along);
      fragments += 2 * kWarpSize;
      offset += kGroup * Reader::kPixelBytes;
    } while (++step < read_.x.steps);
  }

  template <class Reader, int kBatch>
  GS_INLINE void add_along(const Reader& reader, int offset, const Fragment* fragments,
                           Tile (&along)[kBatch][Reader::kChannels]) const {
    Weights weights;
    weights.load(fragments, 0, true);
#pragma unroll
    for (int half = 0; half < 2 * kBatch; ++half) {
      Operand pixels[Reader::kChannels];
      reader.load(shared_memory + offset + half * kHalfGroup * read_.shared.pitch, pixels);
#pragma unroll
      for (int channel = 0; channel < Reader::kChannels; ++channel) {
        Sums& sums = along[half / 2][channel].halves[half % 2];
        sums.add(weights.lost, pixels[channel]);
        sums.add(weights.rounded, pixels[channel]);
      }
    }
  }

  static GS_INLINE void filter_down(const Weights& weights, Tile& along, Tile& tile) {
    const Operand values[] = {round_to_operand(along, 0), round_to_operand(along, 1)};
    if constexpr (kPrecision == Precision::kSplit) keep_what_is_lost(along, values);
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      tile.halves[half].add(weights.lost, values[half]);
      tile.halves[half].add(weights.rounded, values[half]);
      if constexpr (kPrecision == Precision::kSplit)
        tile.halves[half].add(weights.rounded, round_to_operand(along, half));
    }
  }

  const BandedRead& read_;
  ColumnStart columns_;
  Group rows_;
};

}  // namespace gs::cuda
