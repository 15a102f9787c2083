// Rounds floats to 16 bits where no instruction does: to the nearest, and ties to even.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "base/inline.hpp"
#include "image/samples.hpp"

namespace gs {

GS_INLINE uint16_t to_bfloat_bits(float value) {
  constexpr uint16_t kNan = 0x7FFF;
  const auto bits = std::bit_cast<uint32_t>(value);
  return std::isnan(value) ? kNan : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

GS_INLINE uint16_t to_half_bits(float value) {
  constexpr uint32_t kNan = 0x7FFF;
  constexpr uint32_t kInfinity = 0x7C00;
  constexpr uint32_t kBiasDifference = (127 - 15) << 23;
  const float size = std::abs(value);
  const auto bits = std::bit_cast<uint32_t>(size);
  const uint32_t normal = (bits - kBiasDifference + 0xFFF + (bits >> 13 & 1)) >> 13;
  // Floats just above 0.5 are as far apart as subnormal halves, so the addition rounds.
  const uint32_t subnormal = std::bit_cast<uint32_t>(size + 0.5F) - std::bit_cast<uint32_t>(0.5F);
  const uint32_t rounded = size < 0x1p-14F ? subnormal : size < 0x1p16F ? normal : kInfinity;
  return std::isnan(value) ? kNan : rounded | (std::bit_cast<uint32_t>(value) >> 16 & 0x8000);
}

GS_INLINE uint16_t to_short_float_bits(SampleType type, float value) {
  return type == SampleType::kHalf ? to_half_bits(value) : to_bfloat_bits(value);
}

}  // namespace gs
