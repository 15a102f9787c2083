// The curves of the resampling kernels, for the host and the GPU.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "base/inline.hpp"
#include "resample/kernel.hpp"

namespace gs {
namespace kernel_curves {

// sin(pi x) for x from -1 to 1, to eleven digits. Unlike the C library's, it can be vectorised.
GS_INLINE double sin_pi(double x) {
  constexpr auto kSeries = [] {
    constexpr double kPi = std::numbers::pi;
    std::array<double, 8> terms{kPi};
    for (int i = 1; i < 8; ++i) terms[i] = -terms[i - 1] * kPi * kPi / (2 * i * (2 * i + 1));
    return terms;
  }();
  const double folded = std::copysign(std::min(std::abs(x), 1 - std::abs(x)), x);
  const double square = folded * folded;
  const double fourth = square * square;
  const auto pair = [&](int i) { return kSeries[i] + kSeries[i + 1] * square; };
  return folded * (pair(0) + fourth * pair(2) + fourth * fourth * (pair(4) + fourth * pair(6)));
}

// The same angle, from -1 to 1 half turns. Doubles around 1.5 * 2^53 are the even numbers.
GS_INLINE double within_a_turn(double x) { return x - (x + 0x1.8p53 - 0x1.8p53); }

GS_INLINE double sinc(double x) { return sin_pi(within_a_turn(x)) / (std::numbers::pi * x); }

GS_INLINE double lanczos(double x, double lobes) {
  const double window = x * (1 / lobes);
  return sin_pi(within_a_turn(x)) * sin_pi(window) /
         (std::numbers::pi * std::numbers::pi * x * window);
}

// Mitchell and Netravali's family of cubics.
GS_INLINE double bicubic(double x, double b, double c) {
  if (x < 1) return (((12 - 9 * b - 6 * c) * x + (12 * b + 6 * c - 18)) * x * x + 6 - 2 * b) / 6;
  return ((((-b - 6 * c) * x + 6 * b + 30 * c) * x - 12 * b - 48 * c) * x + 8 * b + 24 * c) / 6;
}

// The natural cubic spline through 4, 6 or 8 samples, one cubic for each lobe.
GS_INLINE double spline(double x, int lobes) {
  struct Spline {
    double denominator;
    double cubics[4][3];  // the coefficients of t^3, t^2 and t
  };
  static constexpr Spline kSplines[] = {
      {15, {{15, -27, -3}, {-5, 12, -7}}},
      {209, {{247, -453, -3}, {-114, 270, -156}, {19, -45, 26}}},
      {2911, {{3479, -6387, -3}, {-1704, 4032, -2328}, {426, -1008, 582}, {-71, 168, -97}}}};
  const Spline& chosen = kSplines[lobes - 2];
  const int lobe = static_cast<int>(x);
  const double t = x - lobe;
  const double* cubic = chosen.cubics[lobe];
  return ((cubic[0] * t + cubic[1]) * t + cubic[2]) * t / chosen.denominator + (lobe == 0 ? 1 : 0);
}

GS_INLINE double covered_length(double distance, double footprint) {
  const double start = std::max(distance - 0.5, -footprint / 2);
  const double end = std::min(distance + 0.5, footprint / 2);
  return std::max(end - start, 0.0);
}

}  // namespace kernel_curves

// Calls use(weight_at), where weight_at() takes the distance of a sample's centre after an output's
// position, and gives its weight, not yet normalised. Outputs are `step` samples apart.
template <class Use>
GS_INLINE void with_kernel_curve(const Kernel kernel, double step, Use use) {
  using namespace kernel_curves;
  const double end = kernel.lobes;
  const auto use_widened = [&, narrowing = 1 / std::max(step, 1.0)](auto curve) {
    use([=](double distance) {
      constexpr double kNearlyZero = 1e-100;  // spares the sincs 0 / 0
      const double x = std::abs(distance) * narrowing + kNearlyZero;
      const double weight = curve(x);
      return x < end ? weight : 0;
    });
  };
  switch (kernel.shape) {
    case KernelShape::kNearest:
      return use([](double distance) { return distance > -0.5 && distance <= 0.5 ? 1.0 : 0.0; });
    case KernelShape::kArea:
      return use([step](double distance) { return covered_length(distance, step); });
    case KernelShape::kBilinear:
      return use_widened([](double x) { return 1 - x; });
    case KernelShape::kBicubic:
      return use_widened([kernel](double x) { return bicubic(x, kernel.b, kernel.c); });
    case KernelShape::kSpline:
      return use_widened([=](double x) { return x < end ? spline(x, kernel.lobes) : 0; });
    case KernelShape::kSinc:
      return use_widened([](double x) { return sinc(x); });
    case KernelShape::kLanczos:
      return use_widened([end](double x) { return lanczos(x, end); });
    case KernelShape::kBox:
    case KernelShape::kHamming:
      return;
  }
}

}  // namespace gs
