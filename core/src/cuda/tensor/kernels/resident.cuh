// Resamples the MMA tiles of a warp's strip in a band so narrow that its weights along the rows
// stay in registers.
#pragma once

#include "cuda/tensor/kernels/products.cuh"

namespace gs::cuda {

// Code for kSplitDown serves kHalf too.
template <class Reader, Precision kPrecision, int kSteps>
class ResidentStrip {
  static_assert(kPrecision == Precision::kSplitDown || kPrecision == Precision::kSplitWeights);

 public:
  static constexpr int kChannels = Reader::kChannels;
  static constexpr int kGroups = groups_per_strip(kChannels);

  GS_INLINE ResidentStrip(const BandedRead& read, unsigned first_group, uint32_t buffer)
      : read_(read), reader_(read.shared) {
#pragma unroll
    for (int group = 0; group < kGroups; ++group) {
      const Group columns = group_of(read.x, first_group + group);
      addresses_[group] = address_of(read.shared, columns, buffer);
#pragma unroll
      for (int step = 0; step < kSteps; ++step)
        weights_[group][step].load(weights_of(read.x, columns), step, kWithLost);
    }
  }

  GS_INLINE void compute(Group rows, MmaTile (&tiles)[kGroups][kChannels]) const {
    const Fragment* fragments = weights_of(read_.y, rows);
    int offset = rows.start;
    int halves_left = read_.y.half_steps;
#pragma unroll 1
    do {
      add_step<2>(fragments, offset, tiles);
      fragments += has_lost_down() ? 2 * kWarpSize : kWarpSize;
      offset += kGroup * read_.shared.pitch;
    } while ((halves_left -= 2) >= 2);
    if (halves_left > 0) add_step<1>(fragments, offset, tiles);
  }

 private:
  static constexpr bool kWithLost = kPrecision == Precision::kSplitWeights;

  GS_INLINE bool has_lost_down() const { return kWithLost || read_.y.terms > 1; }

  // A step down or its first half, from this many bytes into the window.
  template <int kHalves>
  GS_INLINE void add_step(const Fragment* fragments, int offset,
                          MmaTile (&tiles)[kGroups][kChannels]) const {
    Weights weights;
    weights.load(fragments, 0, has_lost_down());
    Operand values[kGroups][2 * kChannels];
#pragma unroll
    for (int group = 0; group < kGroups; ++group) {
      MmaTile along[kChannels];
      filter_along<kHalves>(group, offset, along);
#pragma unroll
      for (int i = 0; i < 2 * kChannels; ++i) {
        values[group][i] = round_to_operand(along[i / 2], i % 2);
        tiles[group][i / 2].halves[i % 2].template add<kHalves>(weights.rounded, values[group][i]);
      }
    }
    if (!has_lost_down()) return;
#pragma unroll
    for (int group = 0; group < kGroups; ++group) {
#pragma unroll
      for (int i = 0; i < 2 * kChannels; ++i)
        tiles[group][i / 2].halves[i % 2].template add<kHalves>(weights.lost, values[group][i]);
    }
  }

  template <int kHalves>
  GS_INLINE void filter_along(int group, int offset, MmaTile (&along)[kChannels]) const {
#pragma unroll
    for (int i = 0; i < kHalves * kSteps; ++i) {
      const int step = i / kHalves;
      const int half = i % kHalves;
      add_along<kWithLost>(reader_,
                           addresses_[group] + offset + half * kHalfGroup * read_.shared.pitch +
                               step * kGroup * Reader::kPixelBytes,
                           weights_[group][step], half, along);
    }
  }

  const BandedRead& read_;
  Reader reader_;
  uint32_t addresses_[kGroups];
  Weights weights_[kGroups][kSteps];
};

}  // namespace gs::cuda
