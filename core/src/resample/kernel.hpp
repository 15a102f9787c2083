#pragma once

#include <algorithm>
#include <span>
#include <string>

namespace gs {

enum class KernelShape {
  kNearest,
  kArea,
  kBilinear,
  kBicubic,
  kSpline,
  kSinc,
  kLanczos,
  kBox,  // these two are Pillow's, and have curves only in pillow_weights.hpp
  kHamming
};

// A resampling kernel with its parameters settled.
struct Kernel {
  KernelShape shape = KernelShape::kLanczos;
  int lobes = 3;  // how far it reaches to each side, before it widens
  double b = 0;
  double c = 0.5;

  // The two functions below take the distance between neighbouring outputs, in source samples.

  // Samples this far from the output's position, or further, have no weight.
  constexpr double reach(double step) const {
    if (shape == KernelShape::kNearest) return 1;
    if (shape == KernelShape::kArea) return (step + 1) / 2;
    return lobes * std::max(step, 1.0);
  }

  // Replaces the distance of each sample's centre after the position with its weight, not yet
  // normalised. Many at once are quicker.
  void weigh(std::span<double> distances, double step) const;

  bool operator==(const Kernel&) const = default;
};

std::string to_text(const Kernel& kernel);

}  // namespace gs
