// The weights of Pillow's Image.resize, for the host and the GPU. They are rounded from doubles, so
// the order of every operation here matters.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "base/inline.hpp"
#include "base/span.hpp"
#include "resample/kernel.hpp"

namespace gs {

constexpr int kPillowWeightBits = 22;

// One direction of a resize.
struct PillowAxis {
  KernelShape shape = KernelShape::kNearest;
  Span source;     // taps beyond it are dropped
  Span placed;     // in the output; the rest is bars
  int length = 0;  // of the output
  bool reversed = false;

  constexpr double step() const { return static_cast<double>(source.count) / placed.count; }
  constexpr double widening() const { return step() > 1 ? step() : 1; }

  constexpr double reach() const {
    const double lobes = shape == KernelShape::kLanczos   ? 3
                         : shape == KernelShape::kBicubic ? 2
                         : shape == KernelShape::kBox     ? 0.5
                                                          : 1;
    return lobes * widening();
  }

  constexpr int most_taps() const {
    return shape == KernelShape::kNearest
               ? 1
               : std::min(static_cast<int>(2 * reach()) + 2, source.count);
  }
};

namespace pillow {

// Never fused with an addition.
GS_INLINE double times(double a, double b) {
#ifdef __CUDACC__
  return __dmul_rn(a, b);
#else
  const volatile double product = a * b;
  return product;
#endif
}

GS_INLINE double sinc(double x) {
  const double angle = times(x, std::numbers::pi);
  return x == 0 ? 1 : std::sin(angle) / angle;
}

GS_INLINE double curve(KernelShape shape, double distance) {
  const double x = std::abs(distance);
  switch (shape) {
    case KernelShape::kBilinear:
      return x < 1 ? 1 - x : 0;
    case KernelShape::kHamming:
      if (x == 0 || x >= 1) return x == 0 ? 1 : 0;
      return times(sinc(x), 0.54F + times(0.46F, std::cos(times(x, std::numbers::pi))));
    case KernelShape::kBicubic:
      if (x < 1) return times(times(times(1.5, x) - 2.5, x), x) + 1;
      return x < 2 ? times(times(times(x - 5, x) + 8, x) - 4, -0.5) : 0;
    case KernelShape::kLanczos:
      return distance >= -3 && distance < 3 ? times(sinc(distance), sinc(distance / 3)) : 0;
    default:
      return distance > -0.5 && distance <= 0.5 ? 1 : 0;
  }
}

}  // namespace pillow

// Those of one output.
class PillowTaps {
 public:
  // The position counts from the start of the axis's source.
  GS_INLINE PillowTaps(const PillowAxis& axis, double position)
      : shape_(axis.shape),
        origin_(axis.source.first),
        position_(position),
        narrowing_(1 / axis.widening()) {
    if (shape_ == KernelShape::kNearest) {
      taps_ = {static_cast<int>(position), 1};
      return;
    }
    const double reach = pillow::times(axis.reach(), 1);
    // NOLINTBEGIN(*-incorrect-roundings): Pillow rounds so
    const int first = std::max(static_cast<int>(position - reach + 0.5), 0);
    taps_ = {first, std::min(static_cast<int>(position + reach + 0.5), axis.source.count) - first};
    // NOLINTEND(*-incorrect-roundings)
    for (int tap = taps_.first; tap < taps_.end(); ++tap) sum_ += curve_at(tap);
  }

  GS_INLINE Span sources() const { return {origin_ + taps_.first, taps_.count}; }

  // In units of 2^-kPillowWeightBits.
  GS_INLINE int32_t weight_of(int source) const {
    const int tap = source - origin_;
    if (tap < taps_.first || tap >= taps_.end()) return 0;
    if (shape_ == KernelShape::kNearest) return 1 << kPillowWeightBits;
    const double weight =
        pillow::times(curve_at(tap) / (sum_ != 0 ? sum_ : 1), 1 << kPillowWeightBits);
    return static_cast<int32_t>(weight + (weight < 0 ? -0.5 : 0.5));
  }

 private:
  GS_INLINE double curve_at(int tap) const {
    return pillow::curve(shape_, pillow::times(tap - position_ + 0.5, narrowing_));
  }

  KernelShape shape_;
  int origin_;
  double position_;
  double narrowing_;
  Span taps_;
  double sum_ = 0;
};

// Calls use(its place in the output, its taps) for some of the outputs, which count from the start
// of the source.
template <class Use>
GS_INLINE void each_pillow_output(const PillowAxis& axis, Span outputs, Use use) {
  // Nearest adds its steps up, and their rounding errors decide its ties.
  const bool adds_up = axis.shape == KernelShape::kNearest;
  const double step = axis.step();
  double sum = pillow::times(step, 0.5);
  for (int output = adds_up ? 0 : outputs.first; output < outputs.end(); ++output, sum += step) {
    if (output < outputs.first) continue;
    use(axis.reversed ? axis.placed.end() - 1 - output : axis.placed.first + output,
        PillowTaps(axis, adds_up ? sum : pillow::times(output + 0.5, step)));
  }
}

}  // namespace gs
