// fp16 on the host, for finite values within its range.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace gs::cuda {

constexpr float kSmallestNormalHalf = 0x1p-14F;
constexpr float kLargestHalf = 65504;

// The distance between the fp16 values around `value`.
inline float half_spacing(float value) {
  constexpr int32_t kExponentBits = 0x7F800000;
  const int32_t power_of_two = std::max(std::bit_cast<int32_t>(value) & kExponentBits,
                                        std::bit_cast<int32_t>(kSmallestNormalHalf));
  return std::bit_cast<float>(power_of_two) * 0x1p-10F;
}

// `spacing` is a power of two.
inline float round_to_multiple(float value, float spacing) {
  // fp32 has that same spacing around `offset`, so the addition does the rounding.
  const float offset = spacing * 0x1.8p23F;
  return value + offset - offset;
}

inline float round_to_half(float value) { return round_to_multiple(value, half_spacing(value)); }

// `value` must be exact in fp16.
inline uint32_t half_bits(float value) {
  constexpr uint32_t kBiasDifference = (127 - 15) << 10;
  const float size = std::abs(value);
  const bool is_subnormal =
      std::bit_cast<int32_t>(size) < std::bit_cast<int32_t>(kSmallestNormalHalf);
  // The addition gives a subnormal the exponent of the smallest normal value, which is then taken
  // off again. It has no branch, so that it can be vectorised.
  const uint32_t mask = is_subnormal ? ~0U : 0;
  const uint32_t lift = mask & std::bit_cast<uint32_t>(kSmallestNormalHalf);
  const uint32_t bits = (std::bit_cast<uint32_t>(size + std::bit_cast<float>(lift)) >> 13) -
                        kBiasDifference - (mask & 1 << 10);
  return bits | (std::bit_cast<uint32_t>(value) >> 16 & 0x8000);
}

inline float half_value(uint32_t bits) {
  const float size = std::bit_cast<float>((bits & 0x7FFF) << 13) * 0x1p112F;
  return (bits & 0x8000) != 0 ? -size : size;
}

// Both values of a pair, by a power of two.
inline uint32_t scale_halves(uint32_t pair, float scale) {
  if (pair == 0) return 0;
  return half_bits(half_value(pair) * scale) | half_bits(half_value(pair >> 16) * scale) << 16;
}

}  // namespace gs::cuda
