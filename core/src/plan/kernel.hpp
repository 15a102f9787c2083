#pragma once

#include <string>

namespace gs {

enum class KernelShape { kNearest, kArea, kBilinear, kBicubic, kSpline, kSinc, kLanczos };

// A resampling kernel with its parameters settled.
struct Kernel {
  KernelShape shape = KernelShape::kLanczos;
  int lobes = 3;  // how far it reaches to each side, before it widens
  double b = 0;
  double c = 0.5;

  // The two functions below take the distance between neighbouring outputs, in source samples.

  // Samples this far from the output's position, or further, have no weight.
  double reach(double step) const;

  // The weight, not yet normalised, of the sample whose centre is `distance` after the position.
  double weight(double distance, double step) const;
};

std::string to_text(const Kernel& kernel);

}  // namespace gs
