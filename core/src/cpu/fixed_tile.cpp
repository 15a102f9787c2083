// Rows are made in batches, two for each lane of a vector. A batch is filtered down and transposed,
// then filtered along, narrowed to bytes and transposed back. Both filters are the same loop: two
// weights times a vector of pairs, with no gathering, whatever the ratio and the interleaving.
#include "cpu/fixed_tile.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "cpu/fixed_pass.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/fixed_tile.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include "cpu/pairs-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gs::cpu::HWY_NAMESPACE {
namespace {

constexpr int kBytesAhead = 128;
constexpr int kBatchRows = 2 * kVectorLanes;
static_assert(kFixedBlock % kByteLanes == 0);

// A source sample is the high byte of 16 bits, so the high half of a sum has kFractionBits.
static_assert(8 + kWeightBits == 16 + kFractionBits);

// Both round what is kept of a sum. The second also puts the middle code back.
constexpr uint16_t kDownBias = 1 << (8 - kFractionBits - 1);
constexpr uint16_t kAlongBias = (128 << kFractionBits) + (1 << (kFractionBits - 1));

// Makes four vectors of centred pairs from the bytes of two rows: vector k has every fourth
// sample, from the k-th.
HWY_INLINE void pair_rows(const uint8_t* upper, const uint8_t* lower, Vector* to) {
  const auto centred = [](const uint8_t* row) HWY_ATTR {
    return BitCast(kFloats, Xor(LoadU(kBytes, row), Set(kBytes, 0x80)));
  };
  const Vector a = centred(upper);
  const Vector b = centred(lower);
  for (const Vector two_samples : {low_halves(a, b), high_halves(a, b)}) {
    *to++ = BitCast(kFloats, hn::ShiftLeft<8>(halves(two_samples)));
    *to++ = BitCast(kFloats, And(halves(two_samples), Set(kHalves, -0x100)));
  }
}

// Clamps four sums, and makes their codes the bytes of each lane.
HWY_INLINE Vector to_codes(Vector first, Vector second, Vector third, Vector fourth) {
  const auto codes = [](Vector a, Vector b) HWY_ATTR {
    const auto unclamped =
        hn::ShiftRight<kWeightBits + kFractionBits - 16>(halves(high_halves(a, b)));
    return Min(Max(unclamped, Zero(kHalves)), Set(kHalves, 255));
  };
  return BitCast(kFloats, Or(codes(first, third), hn::ShiftLeft<8>(codes(second, fourth))));
}

// The places that the taps of some outputs read, where a pair takes `stride` of them.
Span pairs_for(const FixedAxis& axis, Span outputs, int stride) {
  // Unlike std::minmax, this loop is vectorised.
  int lowest = axis.first[outputs.first];
  int highest = lowest;
  for (const int first : std::span(axis.first).subspan(outputs.first, outputs.count)) {
    lowest = std::min(lowest, first);
    highest = std::max(highest, first);
  }
  return {lowest / stride, highest / stride + axis.pairs - lowest / stride};
}

template <int kOutputs, int kVectors>
PairTerms<kOutputs, kVectors> terms_from(const FixedAxis& axis, int output, const Vector* values,
                                         int origin, int stride) {
  return {&axis.weights[static_cast<size_t>(output) * axis.pairs],
          &axis.first[output],
          axis.pairs,
          values,
          origin,
          stride};
}

class FixedTile {
 public:
  FixedTile(const Tile& tile, Scratch& scratch)
      : pass_(*tile.pass),
        fixed_(*tile.fixed),
        samples_{tile.columns.first * pass_.target.plane_channels(),
                 tile.columns.count * pass_.target.plane_channels()},
        column_pairs_(pairs_for(fixed_.along, samples_, fixed_.channels)),
        strip_(scratch.take(4 * most_row_pairs(tile.rows))),
        columns_(scratch.take(2 * fixed_.channels * column_pairs_.count)) {}

  void compute(Span batch, const Frame& source, const Frame& output) {
    int channel = 0;
    for (const Read& read : reads_of(pass_)) {
      filter_down(read.shape, source.planes[read.plane], batch, columns_ + 2 * channel);
      channel += read.shape.channels;
    }
    const Target& target = pass_.target;
    for (int index = 0; index < target.plane_count(); ++index) {
      filter_along(columns_ + (target.interleaved ? 0 : 2 * fixed_.channel_of[index]), batch,
                   target.locate(output, index));
    }
  }

 private:
  Span row_pairs_of(int first_row) const {
    return pairs_for(fixed_.down, {first_row, kBatchRows}, 1);
  }

  int most_row_pairs(Span rows) const {
    int most = 0;
    for (int y = rows.first; y < rows.end(); y += kBatchRows) {
      most = std::max(most, row_pairs_of(y).count);
    }
    return most;
  }

  // Goes along the source in strips one vector wide, each with a whole number of pairs of pixels.
  HWY_NOINLINE void filter_down(const PlaneShape shape, const PlaneView plane, Span batch,
                                Vector* to) {
    const Span row_pairs = row_pairs_of(batch.first);
    const int origin = fixed_.along.origin;
    const int channels = shape.channels;
    const int to_step = 2 * fixed_.channels;
    const int pairs_in_strip = kByteLanes / (2 * channels);
    const int end = std::min(column_pairs_.end(), ceil_div(shape.width - origin, 2));

    // A pair may reach one pixel beyond either end of a row, where its weight is 0.
    Vector padded[kMaxChannels + kByteLanes + kMaxChannels];
    Vector* samples = padded + kMaxChannels;
    std::fill_n(padded, kMaxChannels, Zero(kFloats));
    std::fill_n(samples + kByteLanes, kMaxChannels, Zero(kFloats));

    for (int pair = column_pairs_.first; pair < end; pair += pairs_in_strip) {
      const int wanted = (origin + 2 * pair) * channels;
      const int start = std::max(std::min(wanted, shape.row_bytes() - kByteLanes), 0);
      load_strip(shape, plane, start, row_pairs);
      filter_strip(batch.first, row_pairs.first, samples);

      const Vector* from = samples + (wanted - start);
      for (int left = std::min(pairs_in_strip, end - pair); left > 0; --left) {
        for (int channel = 0; channel < channels; ++channel) {
          const Vector a = from[channel];
          const Vector b = from[channel + channels];
          to[2 * channel] = low_halves(a, b);
          to[2 * channel + 1] = high_halves(a, b);
        }
        from += 2 * channels;
        to += to_step;
      }
    }
  }

  HWY_INLINE void load_strip(const PlaneShape& shape, const PlaneView& plane, int start,
                             Span row_pairs) {
    const int ahead = std::min(kBytesAhead, shape.row_bytes() - 1 - start);
    Vector* to = strip_;
    int y = fixed_.down.origin + 2 * row_pairs.first;
    for (int left = row_pairs.count; left > 0; --left, y += 2, to += 4) {
      const uint8_t* upper = plane.row(std::clamp(y, 0, shape.height - 1)) + start;
      const uint8_t* lower = plane.row(std::min(y + 1, shape.height - 1)) + start;
      if (HWY_UNLIKELY(shape.row_bytes() < kByteLanes)) {
        uint8_t rows[2][kByteLanes] = {};
        std::memcpy(rows[0], upper, shape.row_bytes());
        std::memcpy(rows[1], lower, shape.row_bytes());
        pair_rows(rows[0], rows[1], to);
        continue;
      }
      // The hardware follows too few rows at once to fetch ahead by itself.
      __builtin_prefetch(upper + ahead);
      __builtin_prefetch(lower + ahead);
      pair_rows(upper, lower, to);
    }
  }

  // Makes a vector for each sample of the strip, with the batch's rows in it.
  HWY_INLINE void filter_strip(int first_row, int first_pair, Vector* samples) const {
    auto terms = terms_from<kRowRun, 4>(fixed_.down, first_row, strip_, first_pair, 1);
    Vector filtered[4][kVectorLanes];
    for (int lane = 0; lane < kVectorLanes; ++lane) {
      Vector sums[kRowRun][4];
      terms.sum(kDownBias, sums);
#pragma GCC unroll 4
      for (int k = 0; k < 4; ++k) filtered[k][lane] = high_halves(sums[0][k], sums[1][k]);
    }
    for (int k = 0; k < 4; ++k) transpose(filtered[k], 1, samples + k, 4);
  }

  HWY_NOINLINE void filter_along(const Vector* columns, Span batch, const TargetPlane plane) const {
    auto terms = terms_from<kSampleRun, 2>(fixed_.along, samples_.first, columns,
                                           column_pairs_.first * fixed_.channels, fixed_.channels);
    uint8_t* corner = plane.corner + batch.first * plane.pitch + samples_.first;
    for (int done = 0; done < samples_.count; done += kByteLanes) {
      Vector codes[2][kVectorLanes];  // of the even rows, and of the odd
      for (int lane = 0; lane < kVectorLanes; ++lane) {
        Vector sums[kSampleRun][2];
        terms.sum(kAlongBias, sums);
#pragma GCC unroll 2
        for (int odd = 0; odd < 2; ++odd) {
          codes[odd][lane] = to_codes(sums[0][odd], sums[1][odd], sums[2][odd], sums[3][odd]);
          // The output arrives in the cache while the sums are made.
          __builtin_prefetch(
              corner + std::min(2 * lane + odd, batch.count - 1) * plane.pitch + done, 1);
        }
      }
      Vector rows[kBatchRows];
      for (int odd = 0; odd < 2; ++odd) transpose(codes[odd], 1, rows + odd, 2);
      store_rows(rows, batch.count, samples_.count - done, corner + done, plane.pitch);
    }
  }

  static HWY_INLINE void store_rows(const Vector* rows, int count, int bytes_left, uint8_t* to,
                                    ptrdiff_t pitch) {
    if (bytes_left >= kByteLanes) {
      for (int y = 0; y < count; ++y) StoreU(BitCast(kBytes, rows[y]), kBytes, to + y * pitch);
    } else {
      for (int y = 0; y < count; ++y) std::memcpy(to + y * pitch, &rows[y], bytes_left);
    }
  }

  const Pass& pass_;
  const FixedPass& fixed_;
  Span samples_;       // of a row of each target plane
  Span column_pairs_;  // of the source, that those need
  Vector* strip_;      // [pair of rows][4], from pair_rows()
  Vector* columns_;    // [pair of pixels][channel][even rows, odd rows]
};

}  // namespace

size_t fixed_scratch_floats(const Tile& tile) {
  Scratch counter(nullptr);
  const FixedTile measured(tile, counter);
  return counter.floats_taken();
}

void compute_fixed_tile(const Tile& tile, const Frame& source, const Frame& output, float* memory) {
  Scratch scratch(memory);
  FixedTile batches(tile, scratch);
  for (int y = tile.rows.first; y < tile.rows.end(); y += kBatchRows) {
    batches.compute({y, std::min(kBatchRows, tile.rows.end() - y)}, source, output);
  }
}

}  // namespace gs::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gs::cpu {

HWY_EXPORT(fixed_scratch_floats);
HWY_EXPORT(compute_fixed_tile);

size_t fixed_scratch_floats(const Tile& tile) {
  return HWY_DYNAMIC_DISPATCH(fixed_scratch_floats)(tile);
}

void compute_fixed_tile(const Tile& tile, const Frame& source, const Frame& output,
                        float* scratch) {
  HWY_DYNAMIC_DISPATCH(compute_fixed_tile)(tile, source, output, scratch);
}

}  // namespace gs::cpu
#endif
