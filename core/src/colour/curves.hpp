// Transfer curves between a signal and light, for both back ends. Light is 1 at SDR white.
#pragma once

#include "base/real.hpp"

namespace gs {

constexpr float kWhiteNits = 203;
constexpr float kPqNits = 10000;
constexpr float kHlgNits = 1000;

// IEC 61966-2-1.
namespace srgb {
constexpr float kExponent = 2.4F;
constexpr float kOffset = 0.055F;
constexpr float kGain = 1.055F;
constexpr float kSlope = 12.92F;
constexpr float kKneeSignal = 0.04045F;
constexpr float kKneeLight = 0.0031308F;
}  // namespace srgb

GS_INLINE float srgb_to_light(float signal) {
  const float curved = real::pow((signal + srgb::kOffset) * (1 / srgb::kGain), srgb::kExponent);
  return signal > srgb::kKneeSignal ? curved : real::max(signal, 0) * (1 / srgb::kSlope);
}

GS_INLINE float light_to_srgb(float light) {
  const float curved = srgb::kGain * real::pow(light, 1 / srgb::kExponent) - srgb::kOffset;
  return light > srgb::kKneeLight ? curved : real::max(light, 0) * srgb::kSlope;
}

// SMPTE ST 2084 as written raises a value near 1 to the 79th power, which loses too much in fp32.
// These work with that value's distance from 1, using 1 - c1 = c2 - c3.
namespace pq {
constexpr float kM1 = 2610.0F / 16384;
constexpr float kM2 = 2523.0F / 32;
constexpr float kC3 = 2392.0F / 128;
constexpr float kGap = 1 - 3424.0F / 4096;
constexpr float kLog2Peak = 5.62237646F;  // of kPqNits / kWhiteNits
}  // namespace pq

// From log2 of a signal of 0 to 1, the ratio whose power is the light.
GS_INLINE float pq_ratio_of(float log) {
  // The value is exp(t), which is 1 + t / (1 - t/2 + t^2/12) to within rounding.
  constexpr float kUnit = real::kLn2 / pq::kM2;
  const float above =
      pq::kGap + log * (kUnit * (1 - pq::kGap / 2) + log * (pq::kGap * kUnit * kUnit / 12));
  const float below = above - log * (kUnit * (1 + pq::kC3));
  return real::saturate(above * real::reciprocal(below));
}

// The way back has two halves. The root is the light's, to the power m1.
GS_INLINE float log2_of_pq_root(float light) {
  return real::log2(real::max(light, 0)) * pq::kM1 - pq::kLog2Peak * pq::kM1;
}

GS_INLINE float log2_of_pq_signal(float root) {
  // The value's logarithm is 2 atanh(z).
  const float z = (pq::kGap * root - pq::kGap) *
                  real::reciprocal((2 * pq::kC3 + pq::kGap) * root + (2 - pq::kGap));
  constexpr float kScale = 2 * pq::kM2 / real::kLn2;
  const float squared = z * z;
  return z * (kScale + squared * (kScale / 3 + squared * (kScale / 5)));
}

GS_INLINE float light_to_pq(float light) {
  return real::exp2(log2_of_pq_signal(real::exp2(log2_of_pq_root(light))));
}

// The same two in double precision, for making constants and tables on the host.
inline double pq_signal_of_log2(double log2_of_light) {
  const double y = std::exp2((log2_of_light - pq::kLog2Peak) * pq::kM1);
  return std::pow(1 - pq::kGap * (1 - y) / (1 + pq::kC3 * y), pq::kM2);
}

inline double log2_of_pq_light(double signal) {
  const double gap = 1 - std::pow(signal, 1.0 / pq::kM2);
  return std::log2((pq::kGap - gap) / (pq::kGap + pq::kC3 * gap)) / pq::kM1 + pq::kLog2Peak;
}

// ITU-R BT.2100, between the signal and the scene's light from 0 to 1.
namespace hlg {
constexpr float kA = 0.17883277F;
constexpr float kB = 0.28466892F;
constexpr float kC = 0.55991073F;
constexpr float kSystemGamma = 1.2F;
}  // namespace hlg

GS_INLINE float hlg_to_scene(float signal) {
  const float x = real::saturate(signal);
  const float curved =
      (real::exp2((x - hlg::kC) * (1 / (hlg::kA * real::kLn2))) + hlg::kB) * (1.0F / 12);
  return x > 0.5F ? curved : x * x * (1.0F / 3);
}

GS_INLINE float scene_to_hlg(float scene) {
  const float curved = hlg::kA * real::kLn2 * real::log2(12 * scene - hlg::kB) + hlg::kC;
  const float root = real::sqrt(3 * real::max(scene, 0));
  return scene > 1.0F / 12 ? curved : root;
}

}  // namespace gs
