// Resampling kernels, from their textbook definitions.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace gpuscale::test {

struct Kernel {
  enum class Shape { kNearest, kArea, kTriangle, kCubic, kSpline, kSinc, kLanczos };

  // Any of the `kernel` option's names, with its defaults. Throws if there is no such kernel.
  static Kernel named(std::string_view name);
  static Kernel lanczos(int taps);
  static Kernel sinc(int taps);
  static Kernel bicubic(double b, double c);

  // The weight of a sample at this distance. Nearest and area have no such curve.
  double operator()(double distance) const;

  std::vector<std::pair<std::string, std::string>> options;  // how to ask the library for it
  Shape shape;
  int lobes = 1;  // on each side
  double b = 0;
  double c = 0;
};

// One for each name that the `kernel` option takes.
const std::vector<Kernel>& named_kernels();

}  // namespace gpuscale::test
