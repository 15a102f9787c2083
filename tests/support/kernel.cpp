#include "support/kernel.hpp"

#include <cmath>
#include <numbers>
#include <stdexcept>

namespace gpuscale::test {
namespace {

using Shape = Kernel::Shape;

double sinc_curve(double x) {
  const double angle = std::numbers::pi * x;
  return angle == 0 ? 1 : std::sin(angle) / angle;
}

// Mitchell and Netravali's family.
double cubic_curve(double x, double b, double c) {
  const double x2 = x * x;
  const double x3 = x2 * x;
  if (x < 1) return ((12 - 9 * b - 6 * c) * x3 + (-18 + 12 * b + 6 * c) * x2 + 6 - 2 * b) / 6;
  return ((-b - 6 * c) * x3 + (6 * b + 30 * c) * x2 + (-12 * b - 48 * c) * x + 8 * b + 24 * c) / 6;
}

// The middle span of the natural cubic spline through 2 * lobes samples, all zero but one.
// Solving for it, where others list coefficients, means that no typo can be shared.
double spline_curve(double x, int lobes) {
  const int count = 2 * lobes;
  const int left = lobes - 1;
  const int whole = static_cast<int>(x);
  const auto value = [&](int knot) { return knot == left - whole ? 1.0 : 0.0; };

  // The second derivatives obey m[k-1] + 4 m[k] + m[k+1] = 6 (y[k-1] - 2 y[k] + y[k+1]).
  std::vector<double> m(count);
  std::vector<double> factor(count);
  for (int k = 1; k < count - 1; ++k) {
    factor[k] = 1 / (4 - factor[k - 1]);
    m[k] = (6 * (value(k - 1) - 2 * value(k) + value(k + 1)) - m[k - 1]) * factor[k];
  }
  for (int k = count - 2; k > 0; --k) m[k] -= factor[k] * m[k + 1];

  const double t = x - whole;
  const double u = 1 - t;
  return u * value(left) + t * value(left + 1) +
         ((u * u * u - u) * m[left] + (t * t * t - t) * m[left + 1]) / 6;
}

Kernel with_name(const char* name, Shape shape, int lobes = 1, double b = 0, double c = 0) {
  return {{{"kernel", name}}, shape, lobes, b, c};
}

Kernel with_taps(std::string_view name, int taps) {
  Kernel kernel = Kernel::named(name);
  kernel.options.emplace_back("taps", std::to_string(taps));
  kernel.lobes = taps;
  return kernel;
}

}  // namespace

const std::vector<Kernel>& named_kernels() {
  static const std::vector<Kernel> kernels = {
      with_name("nearest", Shape::kNearest),
      with_name("area", Shape::kArea),
      with_name("bilinear", Shape::kTriangle),
      with_name("bicubic", Shape::kCubic, 2, 0, 0.5),
      with_name("mitchell", Shape::kCubic, 2, 1.0 / 3, 1.0 / 3),
      with_name("bspline", Shape::kCubic, 2, 1, 0),
      with_name("spline16", Shape::kSpline, 2),
      with_name("spline36", Shape::kSpline, 3),
      with_name("spline64", Shape::kSpline, 4),
      with_name("sinc", Shape::kSinc, 3),
      with_name("lanczos", Shape::kLanczos, 3),
      with_name("lanczos2", Shape::kLanczos, 2),
      with_name("lanczos3", Shape::kLanczos, 3),
      with_name("lanczos4", Shape::kLanczos, 4),
  };
  return kernels;
}

Kernel Kernel::named(std::string_view name) {
  for (const Kernel& kernel : named_kernels()) {
    if (kernel.options.front().second == name) return kernel;
  }
  throw std::invalid_argument("the tests know no kernel " + std::string(name));
}

Kernel Kernel::lanczos(int taps) { return with_taps("lanczos", taps); }

Kernel Kernel::sinc(int taps) { return with_taps("sinc", taps); }

Kernel Kernel::bicubic(double b, double c) {
  const std::string b_text = std::to_string(b);
  const std::string c_text = std::to_string(c);
  Kernel kernel = with_name("bicubic", Shape::kCubic, 2, std::stod(b_text), std::stod(c_text));
  kernel.options.insert(kernel.options.end(), {{"b", b_text}, {"c", c_text}});
  return kernel;
}

double Kernel::operator()(double distance) const {
  const double x = std::abs(distance);
  if (x >= lobes) return 0;
  switch (shape) {
    case Shape::kTriangle:
      return 1 - x;
    case Shape::kCubic:
      return cubic_curve(x, b, c);
    case Shape::kSpline:
      return spline_curve(x, lobes);
    case Shape::kSinc:
      return sinc_curve(x);
    case Shape::kLanczos:
      return sinc_curve(x) * sinc_curve(x / lobes);
    case Shape::kNearest:
    case Shape::kArea:
      break;
  }
  throw std::logic_error("this kernel has no curve");
}

}  // namespace gpuscale::test
