// The few functions that colour operations need, to about fp32's precision. On the GPU each is one
// instruction; on the CPU they are plain arithmetic, which the compiler vectorises.
//
// saturate() clamps to 0..1 and makes NaN 0. pow() takes a negative base as 0. If all three values
// are negative, max_or_negative() gives any of them.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "base/inline.hpp"

namespace gs::real {

constexpr float kLn2 = 0.69314718F;

#ifdef __CUDACC__

#define GS_APPROXIMATE(name, instruction)                 \
  GS_INLINE float name(float x) {                         \
    asm(instruction ".approx.ftz.f32 %0, %0;" : "+f"(x)); \
    return x;                                             \
  }
GS_APPROXIMATE(log2, "lg2")
GS_APPROXIMATE(exp2, "ex2")
GS_APPROXIMATE(reciprocal, "rcp")
GS_APPROXIMATE(sqrt, "sqrt")
#undef GS_APPROXIMATE

GS_INLINE float min(float a, float b) { return fminf(a, b); }
GS_INLINE float max(float a, float b) { return fmaxf(a, b); }
GS_INLINE float saturate(float x) { return __saturatef(x); }

// Floats above zero are ordered as their bits, and from sm_90 on one instruction takes three.
GS_INLINE float max_or_negative(float a, float b, float c) {
  return __int_as_float(__vimax3_s32(__float_as_int(a), __float_as_int(b), __float_as_int(c)));
}

GS_INLINE float pow(float base, float exponent, float log2_of_scale = 0) {
  return exp2(fmaf(log2(max(base, 0)), exponent, log2_of_scale));
}

#else

GS_INLINE float min(float a, float b) { return a < b ? a : b; }
GS_INLINE float max(float a, float b) { return a > b ? a : b; }
GS_INLINE float saturate(float x) { return min(max(x, 0), 1); }
GS_INLINE float max_or_negative(float a, float b, float c) { return max(max(a, b), c); }
GS_INLINE float reciprocal(float x) { return 1 / x; }
GS_INLINE float sqrt(float x) { return std::sqrt(x); }

// -127 for 0 and below.
GS_INLINE float log2(float x) {
  constexpr auto kRootOfHalf = std::bit_cast<int32_t>(0.70710678F);
  const auto bits = std::bit_cast<int32_t>(max(x, 0));
  const int32_t exponent = (bits - kRootOfHalf) >> 23;
  const auto near_one = std::bit_cast<float>(bits - exponent * (1 << 23));
  const float z = (near_one - 1) / (near_one + 1);
  const float squared = z * z;
  // 2 atanh(z) / ln 2, fitted to within 1.2e-7 of itself.
  return static_cast<float>(exponent) +
         z * (2.8853905F + squared * (0.96158826F + squared * 0.59578437F));
}

// Tiny results become 0, because a CPU can be very slow with denormals.
GS_INLINE float exp2(float x) {
  constexpr float kLeast = -100;
  constexpr float kRounder =
      0x1.8p23F;  // adding it leaves the nearest whole number in the low bits
  const float limited = min(x, 127);
  const float rounded = limited + kRounder;
  const float t = limited - (rounded - kRounder);
  // Fitted to within 1e-7 of itself.
  const float tail = 0.05550734F + t * (0.00967152F + t * 0.0013264746F);
  const float series = 1 + t * (0.693147F + t * (0.24022242F + t * tail));
  const auto power = std::bit_cast<float>(std::bit_cast<uint32_t>(series) +
                                          (std::bit_cast<uint32_t>(rounded) << 23));
  return x > kLeast ? power : 0;
}

GS_INLINE float pow(float base, float exponent, float log2_of_scale = 0) {
  const float power = exp2(log2(base) * exponent + log2_of_scale);
  return base > 0 ? power : 0;
}

#endif

GS_INLINE float clamp(float x, float low, float high) { return min(max(x, low), high); }

}  // namespace gs::real
