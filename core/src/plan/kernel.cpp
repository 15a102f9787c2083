#include "plan/kernel.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/text.hpp"

namespace gs {
namespace {

double sinc(double x) {
  const double angle = std::numbers::pi * x;
  return x == 0 ? 1 : std::sin(angle) / angle;
}

// Mitchell and Netravali's family of cubics.
double bicubic(double x, double b, double c) {
  if (x < 1) return (((12 - 9 * b - 6 * c) * x + (12 * b + 6 * c - 18)) * x * x + 6 - 2 * b) / 6;
  return ((((-b - 6 * c) * x + 6 * b + 30 * c) * x - 12 * b - 48 * c) * x + 8 * b + 24 * c) / 6;
}

// The natural cubic spline through 4, 6 or 8 samples, one cubic for each lobe.
double spline(double x, int lobes) {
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

double covered_length(double distance, double footprint) {
  const double start = std::max(distance - 0.5, -footprint / 2);
  const double end = std::min(distance + 0.5, footprint / 2);
  return std::max(end - start, 0.0);
}

}  // namespace

double Kernel::reach(double step) const {
  if (shape == KernelShape::kNearest) return 1;
  if (shape == KernelShape::kArea) return (step + 1) / 2;
  return lobes * std::max(step, 1.0);
}

double Kernel::weight(double distance, double step) const {
  const double x = std::abs(distance) / std::max(step, 1.0);
  switch (shape) {
    case KernelShape::kNearest:
      return distance > -0.5 && distance <= 0.5 ? 1 : 0;
    case KernelShape::kArea:
      return covered_length(distance, step);
    case KernelShape::kBilinear:
      return x < lobes ? 1 - x : 0;
    case KernelShape::kBicubic:
      return x < lobes ? bicubic(x, b, c) : 0;
    case KernelShape::kSpline:
      return x < lobes ? spline(x, lobes) : 0;
    case KernelShape::kSinc:
      return x < lobes ? sinc(x) : 0;
    case KernelShape::kLanczos:
      return x < lobes ? sinc(x) * sinc(x / lobes) : 0;
  }
  return 0;
}

std::string to_text(const Kernel& kernel) {
  switch (kernel.shape) {
    case KernelShape::kNearest:
      return "nearest";
    case KernelShape::kArea:
      return "area";
    case KernelShape::kBilinear:
      return "bilinear";
    case KernelShape::kBicubic:
      return concat("bicubic (b=", kernel.b, ", c=", kernel.c, ")");
    case KernelShape::kSpline:
      return concat("spline", 4 * kernel.lobes * kernel.lobes);
    case KernelShape::kSinc:
      return concat("sinc (taps=", kernel.lobes, ")");
    case KernelShape::kLanczos:
      return concat("lanczos", kernel.lobes);
  }
  return {};
}

}  // namespace gs
