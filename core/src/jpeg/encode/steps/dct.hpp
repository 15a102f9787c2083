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

// A block's coefficients, in the order of coding. Each is in the low half of its word, above
// kZero.
struct Quantised {
  // The bits of the float that rounds a value when it is added.
  static constexpr uint32_t kZero = 0x4B008000;
  static constexpr float kRounder = 0x1p23F + 0x8000;

  uint32_t at[kBlockSamples];

  static constexpr int value_of(uint32_t word) { return static_cast<int>(word & 0xFFFF) - 0x8000; }
};

GS_INLINE Words<2> load_block_row(const Component& component, int left, int y) {
  const uint8_t* row = component.plane.row(lesser(y, component.height - 1));
  Words<2> samples{};
  GS_UNROLL
  for (int i = 0; i < kBlockSide; ++i)
    samples.at[i / 4] |= uint32_t{row[lesser(left + i, component.width - 1)]} << i % 4 * 8;
  return samples;
}

GS_INLINE void load_block(const Component& component, int left, int top,
                          Words<2> (&rows)[kBlockSide]) {
  const PlaneView& plane = component.plane;
  if (left + kBlockSide <= component.width &&
      (reinterpret_cast<uintptr_t>(plane.data) | plane.pitch) % 8 == 0) {
    GS_UNROLL
    for (int row = 0; row < kBlockSide; ++row)
      rows[row] = load_aligned<2>(plane.row(lesser(top + row, component.height - 1)) + left);
    return;
  }
  GS_DO_NOT_UNROLL
  for (int row = 0; row < kBlockSide; ++row) {
    GS_UNROLL
    for (int later = 1; later < kBlockSide; ++later) rows[later - 1] = rows[later];
    rows[kBlockSide - 1] = load_block_row(component, left, top + row);
  }
}

// `block` counts in the order of coding. One that only fills an MCU repeats the DC of the one that
// is coded before it.
GS_INLINE void transform_block(const SamplesWork& picture, uint32_t block, Quantised& quantised) {
  const McuShape shape = picture.scan.mcu;
  const uint32_t mcu = block / shape.blocks();
  const uint32_t place = block % shape.blocks();
  const bool is_luma = place < shape.luma_blocks();
  const Component component = picture.components[is_luma ? 0 : place + 1 - shape.luma_blocks()];
  const uint32_t across = is_luma ? shape.across : 1;
  const uint32_t x = mcu % picture.mcus_across * across + (place & (across - 1));
  const uint32_t y = is_luma ? mcu / picture.mcus_across * shape.down + (place >> across / 2)
                             : mcu / picture.mcus_across;
  const uint32_t last_x = (component.width - 1U) / kBlockSide;
  const uint32_t last_y = (component.height - 1U) / kBlockSide;

  Words<2> rows[kBlockSide]{};
  load_block(component,
             static_cast<int>(lesser(y > last_y ? x | (across - 1) : x, last_x) * kBlockSide),
             static_cast<int>(lesser(y, last_y) * kBlockSide), rows);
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
  const Reciprocals& reciprocals =
      *(x > last_x || y > last_y ? component.reciprocals_for_dc_alone : component.reciprocals);
  GS_UNROLL
  for (int i = 0; i < kBlockSamples; ++i)
    quantised.at[i] =
        bits_of(static_cast<float>(values[kPlaces[i]]) * reciprocals.at[i] + Quantised::kRounder);
}

}  // namespace gs::jpeg::encode
