// Dequantises and transforms blocks. The factorisation (Loeffler, Ligtenberg and Moschytz) has the
// constants and the rounding of libjpeg's accurate integer transform, and so gives the same bits.
#pragma once

#include "jpeg/steps/coefficients.hpp"

namespace gs::jpeg {

// In place, on eight values `kStride` apart; the results lose `kShift` bits. Unsigned, because the
// values of a corrupt file overflow.
template <int kStride, int kShift>
GS_INLINE void inverse_dct(uint32_t* values) {
  const auto in = [&](int index) { return values[index * kStride]; };
  constexpr uint32_t kOne = 1 << 13;

  const uint32_t rotated = (in(2) + in(6)) * 4433;
  const uint32_t outer = rotated + in(2) * 6270;
  const uint32_t inner = rotated - in(6) * 15137;
  const uint32_t sum = (in(0) + in(4)) * kOne + (1 << (kShift - 1));
  const uint32_t difference = (in(0) - in(4)) * kOne + (1 << (kShift - 1));
  const uint32_t even[] = {sum + outer, difference + inner, difference - inner, sum - outer};

  const uint32_t all = (in(1) + in(3) + in(5) + in(7)) * 9633;
  const uint32_t of_1_5 = all - (in(1) + in(5)) * 3196;
  const uint32_t of_3_7 = all - (in(3) + in(7)) * 16069;
  const uint32_t of_1_7 = (in(1) + in(7)) * 7373;
  const uint32_t of_3_5 = (in(3) + in(5)) * 20995;
  const uint32_t odd[] = {in(1) * 12299 + of_1_5 - of_1_7, in(3) * 25172 + of_3_7 - of_3_5,
                          in(5) * 16819 + of_1_5 - of_3_5, in(7) * 2446 + of_3_7 - of_1_7};
  GS_UNROLL
  for (int index = 0; index < 4; ++index) {
    values[index * kStride] = static_cast<int32_t>(even[index] + odd[index]) >> kShift;
    values[(7 - index) * kStride] = static_cast<int32_t>(even[index] - odd[index]) >> kShift;
  }
}

// From the dequantised coefficients of the block at (x, y), row by row.
GS_INLINE void write_samples(const PlaneWork& plane, uint32_t x, uint32_t y,
                             uint32_t (&values)[kBlockSamples]) {
  GS_UNROLL
  for (int column = 0; column < kBlockSide; ++column) inverse_dct<kBlockSide, 11>(values + column);

  const auto left = static_cast<int>(x * kBlockSide);
  const auto top = static_cast<int>(y * kBlockSide);
  GS_UNROLL
  for (int row = 0; row < kBlockSide; ++row) {
    uint32_t* line = values + row * kBlockSide;
    inverse_dct<1, 18>(line);
    Words<2> samples{};
    GS_UNROLL
    for (int i = 0; i < kBlockSide; ++i)
      samples.at[i / 4] |= to_sample(static_cast<int>(line[i] + 128)) << i % 4 * 8;
    if (top + row < plane.height)
      store_bytes(plane.plane.row(top + row) + left, samples, plane.width - left);
  }
}

struct TransformBlocks {
  using Work = PlaneWork;
  using Shared = NothingShared;

  static constexpr uint32_t blocks_across(const Work& plane) {
    return ceil_div(plane.width, kBlockSide);
  }
  static constexpr uint32_t blocks(const Work& plane) {
    return blocks_across(plane) * ceil_div(plane.height, kBlockSide);
  }
  static constexpr uint32_t thread_blocks(const Work& plane) {
    return ceil_div<uint32_t>(blocks(plane), kThreadBlockSize);
  }

  template <class ThreadBlock>
  static GS_INLINE void run(ThreadBlock& thread_block, Shared& /*shared*/, const Work plane,
                            uint32_t rank) {
    thread_block.each([&](uint32_t thread) {
      const uint32_t index = rank * kThreadBlockSize + thread;
      if (index < blocks(plane))
        transform(plane, index % blocks_across(plane), index / blocks_across(plane));
    });
  }

 private:
  static GS_INLINE void dequantise(const Work& plane, uint32_t x, uint32_t y,
                                   uint32_t (&values)[kBlockSamples]) {
    const uint32_t mcu = y / plane.down * plane.mcus_across + x / plane.across;
    const uint32_t block = mcu * plane.mcu_blocks + plane.first_block +
                           y % plane.down * plane.across + x % plane.across;
    const int16_t* coefficients = plane.coefficients + size_t{block} * kBlockSamples;
    const auto stored = load_aligned<kBlockSamples / 2>(coefficients);
    const auto steps = load_aligned<kBlockSamples / 2>(plane.quantiser);
    const auto place = [&](int index, uint32_t coefficient) {
      values[index] = static_cast<int16_t>(coefficient) * steps.half(index);
    };
    if (plane.dc.in_mcu == nullptr) {
      GS_UNROLL
      for (int index = 0; index < kBlockSamples; ++index) place(index, stored.half(index));
      return;
    }
    place(0, predicted_dc(plane.dc, plane.component, mcu, block));
    constexpr auto kPlaces = zigzag();
    GS_UNROLL
    for (int index = 1; index < kBlockSamples; ++index) place(kPlaces[index], stored.half(index));
  }

  static GS_INLINE void transform(const Work& plane, uint32_t x, uint32_t y) {
    uint32_t values[kBlockSamples];
    dequantise(plane, x, y, values);
    write_samples(plane, x, y, values);
  }
};

}  // namespace gs::jpeg
