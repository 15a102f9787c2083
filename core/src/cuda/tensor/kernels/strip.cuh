// Resamples the MMA tiles of a warp's strip in one read, for any count of steps.
#pragma once

#include "base/arithmetic.hpp"
#include "cuda/tensor/kernels/products.cuh"

namespace gs::cuda {

struct StripPlace {
  unsigned column_group;
  unsigned row_group;  // of its first tile
  uint32_t buffer;     // its address
};

// What a thread keeps of one read while it walks down a strip.
struct StripStart {
  Group columns;  // `start` is this thread's address
  Group rows;

  GS_INLINE StripStart(const BandedRead& read, const StripPlace& place) {
    if (read.shortcut == Shortcut::kUnused) return;
    columns = group_of(read.x, place.column_group);
    rows = group_of(read.y, place.row_group);
    columns.start = address_of(read.shared, columns, place.buffer);
  }

  GS_INLINE void move_to(const BandedRead& read, unsigned row_group) {
    if (read.shortcut != Shortcut::kUnused) rows = group_of(read.y, row_group);
  }
};

// A kernel with registers to spare may unroll `kStepsAtOnce` steps along the rows.
template <Precision kPrecision, int kStepsAtOnce = 1>
class StripTile {
  static_assert(kPrecision >= Precision::kSplitDown);

 public:
  GS_INLINE StripTile(const BandedRead& read, const StripStart& start)
      : StripTile(read, start.columns, start.rows) {}

  // `columns.start` is this thread's address.
  GS_INLINE StripTile(const BandedRead& read, Group columns, Group rows)
      : read_(read), columns_(columns), rows_(rows) {}

  template <int kBatch, class Reader>
  GS_INLINE void compute(const Reader& reader, MmaTile (&tiles)[Reader::kChannels]) const {
    if (read_.shortcut == Shortcut::kNone) {
      take_steps<kBatch>(reader, read_.y.half_steps, tiles);
    } else if (read_.shortcut == Shortcut::kOneStep) {
      take_one_step(reader, tiles);
    } else if (read_.shortcut == Shortcut::kAlongOnly) {
      filter_only_along(reader, tiles);
    } else if (read_.shortcut == Shortcut::kCopy) {
      copy(reader, tiles);
    } else {
      clear(tiles);
    }
  }

  // Up to `kBatch` steps down go through the first product together. They share its weights, and
  // the tensor cores need not wait for one to finish before they start on the next.
  template <int kBatch, class Reader>
  GS_INLINE void take_steps(const Reader& reader, int half_steps,
                            MmaTile (&tiles)[Reader::kChannels]) const {
    clear(tiles);
    const int rounded_up = half_steps + kLeastHalves<Reader> - 1;
    add_halves<2 * kBatch>(reader, corner(), down_weights(), rounded_up, tiles);
  }

  // Enlarging needs no more, and so no loops.
  template <class Reader>
  GS_INLINE void take_one_step(const Reader& reader, MmaTile (&tiles)[Reader::kChannels]) const {
    Weights weights;
    weights.load(down_weights(), 0, true);
    MmaTile along[1][Reader::kChannels];
    add_step_along<2>(reader, corner(), along_weights(), along);
#pragma unroll
    for (int channel = 0; channel < Reader::kChannels; ++channel)
      filter_down<2>(weights, along[0][channel], tiles[channel] = {});
  }

  // For kHalvingSteps in each direction, without the loops that any count needs.
  template <class Reader>
  GS_INLINE void take_halving_steps(const Reader& reader,
                                    MmaTile (&tiles)[Reader::kChannels]) const {
    constexpr int kBatch = Reader::kChannels == 1 ? kHalvingSteps : 1;
    clear(tiles);
#pragma unroll 1
    for (int first = 0; first < kHalvingSteps; first += kBatch) {
      const uint32_t from = corner() + first * kGroup * read_.shared.pitch;
      MmaTile along[kBatch][Reader::kChannels];
#pragma unroll
      for (int step = 0; step < kHalvingSteps; ++step) {
        add_step_along<2 * kBatch>(reader, from + step * kGroup * Reader::kPixelBytes,
                                   along_weights() + step * kStepFragments, along);
      }
      add_steps_down<2 * kBatch>(down_weights() + first * 2 * kWarpSize, along, tiles);
    }
  }

  // With the pixels as its first operand, the product along the rows makes a finished MMA tile. The
  // host has laid the weights out as its second.
  template <class Reader>
  GS_INLINE void filter_only_along(const Reader& reader,
                                   MmaTile (&tiles)[Reader::kChannels]) const {
    clear(tiles);
    each_step_along<Reader>(corner(), [&](uint32_t from, const Fragment* fragments) {
      Weights weights;
      weights.load(fragments, 0, true);
      Operand upper[Reader::kChannels];
      Operand lower[Reader::kChannels];
      reader.load(from, upper);
      reader.load(from + kHalfGroup * read_.shared.pitch, lower);
#pragma unroll
      for (int i = 0; i < 2 * Reader::kChannels; ++i) {
        const int channel = i / 2;
        const int half = i % 2;
        const Fragment pixels{{upper[channel].pairs[0], lower[channel].pairs[0],
                               upper[channel].pairs[1], lower[channel].pairs[1]}};
        Sums& sums = tiles[channel].halves[half];
        sums.add(pixels, {{weights.lost.pairs[2 * half], weights.lost.pairs[2 * half + 1]}});
        sums.add(pixels, {{weights.rounded.pairs[2 * half], weights.rounded.pairs[2 * half + 1]}});
      }
    });
  }

  template <class Reader>
  GS_INLINE void copy(const Reader& reader, MmaTile (&tiles)[Reader::kChannels]) const {
    widen(reader, corner(), 0, tiles);
    widen(reader, corner() + kHalfGroup * read_.shared.pitch, 1, tiles);
  }

 private:
  static constexpr bool kWithLost = kPrecision >= Precision::kSplitWeights;  // along the rows
  static constexpr int kStepFragments = (kWithLost ? 2 : 1) * kWarpSize;     // likewise

  // Code for a last half step pays where a step is long, and there are few of them.
  template <class Reader>
  static constexpr int kLeastHalves = Reader::kChannels > 2 ? 1 : 2;

  GS_INLINE uint32_t corner() const { return columns_.start + rows_.start; }
  GS_INLINE const Fragment* along_weights() const { return weights_of(read_.x, columns_); }
  GS_INLINE const Fragment* down_weights() const { return weights_of(read_.y, rows_); }

  template <int kChannels>
  static GS_INLINE void clear(MmaTile (&tiles)[kChannels]) {
#pragma unroll
    for (int channel = 0; channel < kChannels; ++channel) tiles[channel] = {};
  }

  // Calls `add` with the address and the weights of each step along the rows.
  template <class Reader, class Add>
  GS_INLINE void each_step_along(uint32_t from, Add add) const {
    const Fragment* weights = along_weights();
    add(from, weights);  // apart, so that the sums need no zeroing
#pragma unroll kStepsAtOnce
    for (int step = 1; step < read_.x.steps; ++step) {
      from += kGroup * Reader::kPixelBytes;
      weights += kStepFragments;
      add(from, weights);
    }
  }

  // Takes kHalves at a time, and then fewer. A rest of under kLeastHalves is dropped.
  template <int kHalves, class Reader>
  GS_INLINE void add_halves(const Reader& reader, uint32_t corner, const Fragment* fragments,
                            int halves, MmaTile (&tiles)[Reader::kChannels]) const {
    constexpr int kBatch = ceil_div(kHalves, 2);
#pragma unroll 1
    for (; halves >= kHalves; halves -= kHalves) {
      MmaTile along[kBatch][Reader::kChannels];
      each_step_along<Reader>(corner, [&](uint32_t from, const Fragment* weights) {
        add_step_along<kHalves>(reader, from, weights, along);
      });
      add_steps_down<kHalves>(fragments, along, tiles);
      if constexpr (kHalves % 2 != 0) return;
      corner += kBatch * kGroup * read_.shared.pitch;
      fragments += kBatch * 2 * kWarpSize;
    }
    if constexpr (constexpr int kFewer = kHalves - kLeastHalves<Reader>; kFewer > 0) {
      if (halves >= kLeastHalves<Reader>)
        add_halves<kFewer>(reader, corner, fragments, halves, tiles);
    }
  }

  template <int kHalves, class Reader, int kBatch>
  GS_INLINE void add_step_along(const Reader& reader, uint32_t from, const Fragment* fragments,
                                MmaTile (&along)[kBatch][Reader::kChannels]) const {
    Weights weights;
    weights.load(fragments, 0, kWithLost);
#pragma unroll
    for (int half = 0; half < kHalves; ++half) {
      add_along<kWithLost>(reader, from + half * kHalfGroup * read_.shared.pitch, weights, half % 2,
                           along[half / 2]);
    }
  }

  template <int kHalves, int kBatch, int kChannels>
  static GS_INLINE void add_steps_down(const Fragment* fragments,
                                       MmaTile (&along)[kBatch][kChannels],
                                       MmaTile (&tiles)[kChannels]) {
#pragma unroll
    for (int step = 0; step < kBatch; ++step) {
      Weights weights;
      weights.load(fragments, step, true);
#pragma unroll
      for (int channel = 0; channel < kChannels; ++channel) {
        if (2 * step + 1 < kHalves) {
          filter_down<2>(weights, along[step][channel], tiles[channel]);
        } else {
          filter_down<1>(weights, along[step][channel], tiles[channel]);
        }
      }
    }
  }

  template <int kHalves>
  static GS_INLINE void filter_down(const Weights& weights, MmaTile& along, MmaTile& tile) {
    const Operand values[] = {round_to_operand(along, 0), round_to_operand(along, 1)};
    if constexpr (kPrecision == Precision::kSplit) {
#pragma unroll
      for (int half = 0; half < kHalves; ++half) keep_what_is_lost(along.halves[half]);
    }
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      tile.halves[half].add<kHalves>(weights.lost, values[half]);
      tile.halves[half].add<kHalves>(weights.rounded, values[half]);
      if constexpr (kPrecision == Precision::kSplit)
        tile.halves[half].add<kHalves>(weights.rounded, round_to_operand(along, half));
    }
  }

  const BandedRead& read_;
  Group columns_;
  Group rows_;
};

// Like ResidentStrip, for a band of any width. It takes only one slice of the steps down.
template <class Reader, Precision kPrecision>
class WideStrip {
 public:
  static constexpr int kChannels = Reader::kChannels;
  static constexpr int kGroups = groups_per_strip(kChannels);

  GS_INLINE WideStrip(const BandedRead& read, unsigned first_group, uint32_t buffer, int first_step,
                      int most_steps)
      : read_(read),
        first_step_(first_step),
        half_steps_(min(read.y.half_steps - 2 * first_step, 2 * most_steps)) {
#pragma unroll
    for (int group = 0; group < kGroups; ++group) {
      columns_[group] = group_of(read.x, first_group + group);
      columns_[group].start = address_of(read.shared, columns_[group], buffer);
    }
  }

  GS_INLINE void compute(Group rows, MmaTile (&tiles)[kGroups][kChannels]) const {
#pragma unroll
    for (int group = 0; group < kGroups; ++group) {
      StripTile<kPrecision, kChannels <= 2 ? 2 : 1>(read_, columns_[group], own_slice_of(rows))
          .template take_steps<kMaxChannels / kChannels>(Reader(read_.shared), half_steps_,
                                                         tiles[group]);
    }
  }

 private:
  GS_INLINE Group own_slice_of(Group rows) const {
    return {rows.start + first_step_ * kGroup * read_.shared.pitch,
            rows.fragment + first_step_ * 2 * kWarpSize};
  }

  const BandedRead& read_;
  int first_step_;
  int half_steps_;  // 0 or less, if another plane has more
  Group columns_[kGroups];
};

}  // namespace gs::cuda
