// Transforms and quantises blocks. The factorisation (Loeffler, Ligtenberg and Moschytz) has the
// constants and the rounding of libjpeg's accurate integer transform, and so gives the same bits.
#pragma once

#include "jpeg/encode/steps/work.hpp"

namespace gs::jpeg::encode {

// In place, on eight values `kStride` apart. The rows gain two bits, which the columns lose again.
template <int kStride>
GS_INLINE void forward_dct(int32_t* values) {
  constexpr bool kIsRow = kStride == 1;
  constexpr int kShift = kIsRow ? 11 : 15;
  constexpr int32_t kHalf = 1 << (kShift - 1);
  const auto at = [&](int index) -> int32_t& { return values[index * kStride]; };
  const int32_t odd[] = {at(0) - at(7), at(1) - at(6), at(2) - at(5), at(3) - at(4)};
  const int32_t even[] = {at(0) + at(7), at(1) + at(6), at(2) + at(5), at(3) + at(4)};

  const int32_t outer = even[0] + even[3];
  const int32_t inner = even[1] + even[2];
  at(0) = kIsRow ? (outer + inner) * 4 : (outer + inner + 2) >> 2;
  at(4) = kIsRow ? (outer - inner) * 4 : (outer - inner + 2) >> 2;
  const int32_t rotated = (even[0] - even[3] + even[1] - even[2]) * 4433 + kHalf;
  at(2) = (rotated + (even[0] - even[3]) * 6270) >> kShift;
  at(6) = (rotated - (even[1] - even[2]) * 15137) >> kShift;

  const int32_t all = (odd[0] + odd[1] + odd[2] + odd[3]) * 9633 + kHalf;
  const int32_t of_0_2 = all - (odd[0] + odd[2]) * 3196;
  const int32_t of_1_3 = all - (odd[1] + odd[3]) * 16069;
  const int32_t of_0_3 = (odd[0] + odd[3]) * 7373;
  const int32_t of_1_2 = (odd[1] + odd[2]) * 20995;
  at(1) = (odd[0] * 12299 + of_0_2 - of_0_3) >> kShift;
  at(3) = (odd[1] * 25172 + of_1_3 - of_1_2) >> kShift;
  at(5) = (odd[2] * 16819 + of_0_2 - of_1_2) >> kShift;
  at(7) = (odd[3] * 2446 + of_1_3 - of_0_3) >> kShift;
}

// The transform's results are eight times too large. A little more than the reciprocal makes a half
// round away from zero, and is too little to move any other quotient.
constexpr float reciprocal_of(int step) {
  return static_cast<float>((1 + 1.0 / (1 << 20)) / (8 * step));
}

struct TransformSamples {
  using Work = SamplesWork;
  using Shared = NothingShared;

  static constexpr uint32_t blocks_across(const Work& plane) {
    return plane.mcus_across * plane.across;
  }
  static constexpr uint32_t blocks(const Work& plane) {
    return blocks_across(plane) * plane.mcus_down * plane.down;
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
  static GS_INLINE Words<2> load_row(const Work& plane, int left, int y) {
    const uint8_t* row = plane.plane.row(lesser(y, plane.height - 1));
    if (left + kBlockSide <= plane.width && reinterpret_cast<uintptr_t>(row) % 8 == 0)
      return load_aligned<2>(row + left);
    Words<2> samples{};
    GS_UNROLL
    for (int i = 0; i < kBlockSide; ++i)
      samples.at[i / 4] |= uint32_t{row[lesser(left + i, plane.width - 1)]} << i % 4 * 8;
    return samples;
  }

  // Adding 1.5 * 2^23 leaves the nearest whole number in the low bits.
  static GS_INLINE uint32_t quantised(int32_t value, float reciprocal) {
    return bits_of(static_cast<float>(value) * reciprocal + 0x1.8p23F) & 0xFFFF;
  }

  // A block that only fills an MCU repeats the DC of the one that is coded before it.
  static GS_INLINE void transform(const Work& plane, uint32_t x, uint32_t y) {
    const uint32_t last_x = (plane.width - 1) / kBlockSide;
    const uint32_t last_y = (plane.height - 1) / kBlockSide;
    const auto left =
        static_cast<int>(lesser(y > last_y ? x | (plane.across - 1) : x, last_x) * kBlockSide);
    const auto top = static_cast<int>(lesser(y, last_y) * kBlockSide);

    Words<2> rows[kBlockSide];
    GS_UNROLL
    for (int row = 0; row < kBlockSide; ++row) rows[row] = load_row(plane, left, top + row);
    int32_t values[kBlockSamples];
    GS_UNROLL
    for (int i = 0; i < kBlockSamples; ++i)
      values[i] = static_cast<int32_t>(rows[i / kBlockSide].byte(i % kBlockSide));
    GS_UNROLL
    for (int row = 0; row < kBlockSide; ++row) forward_dct<1>(values + row * kBlockSide);
    GS_UNROLL
    for (int column = 0; column < kBlockSide; ++column) forward_dct<kBlockSide>(values + column);
    values[0] -= 128 * kBlockSamples;

    constexpr auto kPlaces = zigzag();
    const Reciprocals& reciprocals = *plane.reciprocals;
    Words<kBlockSamples / 2> stored{};
    GS_UNROLL
    for (int i = 0; i < kBlockSamples; ++i)
      stored.at[i / 2] |= quantised(values[kPlaces[i]], reciprocals.at[i]) << i % 2 * 16;
    if (x > last_x || y > last_y) stored = {stored.half(0)};

    const uint32_t mcu = y / plane.down * plane.mcus_across + x / plane.across;
    const uint32_t block = mcu * plane.mcu_blocks + plane.first_block +
                           y % plane.down * plane.across + x % plane.across;
    store_aligned(plane.coefficients + size_t{block} * kBlockSamples, stored);
  }
};

}  // namespace gs::jpeg::encode
