// Where each output of an axis lies in the source, and which samples it takes. The planner and the
// kernel that makes a batch's weights both run this.
#pragma once

#include <algorithm>
#include <cmath>

#include "base/arithmetic.hpp"
#include "base/inline.hpp"
#include "base/span.hpp"
#include "resample/axis_geometry.hpp"
#include "resample/kernel.hpp"

namespace gs {

// A position this near to a border is on it.
constexpr double kPositionRounding = 1e-9;

// The C library's is a call on many processors.
constexpr int floor_of(double value) {
  const auto whole = static_cast<int>(value);
  return whole - (value < whole ? 1 : 0);
}

constexpr int ceiling_of(double value) { return -floor_of(-value); }

// Whether a weight is only what rounding leaves of a kernel's zero crossing.
constexpr bool is_negligible(double weight) { return weight < 1e-13 && weight > -1e-13; }

// To a multiple of 2^-23. Every such multiple below 2 is a float, so sums of them are exact.
constexpr double round_for_exact_sums(double value) { return value + 0x1.8p29 - 0x1.8p29; }

// The source samples that one output may read: all that the crop touches, or one field of them.
struct Line {
  int first = 0;
  int count = 0;
  int stride = 1;

  constexpr double position_on(double position) const {
    return (position - first - 0.5) / stride + 0.5;
  }

  // Mirrored once at the ends, then clamped.
  constexpr int sample(int index) const {
    const int mirrored = index < 0 ? -1 - index : index >= count ? 2 * count - 1 - index : index;
    return first + std::clamp(mirrored, 0, count - 1) * stride;
  }

  // All that a run of indices stands for. Its extremes are at its ends, or where it is mirrored.
  constexpr Span samples_of(Span indices) const {
    Span span;
    for (const int index : {indices.first, indices.end() - 1, 0, count - 1})
      span = join(span, {sample(std::clamp(index, indices.first, indices.end() - 1)), 1});
    return span;
  }
};

class AxisSampling {
 public:
  constexpr AxisSampling(const AxisGeometry& geometry, const Kernel& kernel)
      : geometry_(geometry),
        even_(line_of(0)),
        odd_(geometry.fields == FieldOrder::kNone ? even_ : line_of(1)),
        step_(geometry.used.length * geometry.output_grid.step /
              (static_cast<double>(geometry.output_extent) * geometry.source_grid.step)),
        reach_(kernel.reach(step_)),
        width_(ceiling_of(2 * reach_)),
        takes_nearest_(kernel.shape == KernelShape::kNearest ||
                       (kernel.shape == KernelShape::kArea && step_ < kPositionRounding)) {}

  constexpr int length() const {
    return ceil_div(geometry_.output_extent, geometry_.output_grid.step);
  }
  constexpr int source_length() const {
    return ceil_div(geometry_.source_extent, geometry_.source_grid.step);
  }

  // Source samples for each output.
  constexpr double step() const { return step_; }

  // How many samples of a line lie within the kernel's reach, at most.
  constexpr int width() const { return width_; }

  constexpr Line line(int output) const { return output % 2 == 0 ? even_ : odd_; }

  // On the output's line, where sample k covers [k, k + 1). Dividing last keeps a position that
  // lies on a border exactly there, which `nearest` depends on.
  constexpr double position(int output) const {
    double on_output = output * geometry_.output_grid.step + geometry_.output_grid.first;
    if (geometry_.used.reversed) on_output = geometry_.output_extent - on_output;
    const double on_source =
        geometry_.used.start + on_output * geometry_.used.length / geometry_.output_extent;
    return line(output).position_on(
        (on_source - geometry_.source_grid.first) / geometry_.source_grid.step + 0.5);
  }

  // On the line, of the first of the width() samples within the kernel's reach.
  constexpr int first_index(double at) const { return floor_of(at - 0.5 - reach_) + 1; }

  constexpr bool takes_nearest() const { return takes_nearest_; }

  // Even a kernel that blurs leaves an unchanged axis alone.
  constexpr bool takes_one_sample(double at) const {
    return takes_nearest_ || (step_ == 1 && at - floor_of(at) == 0.5);
  }

  // The source samples that so many neighbouring outputs read, at most.
  constexpr int most_sources_of(int outputs) const {
    const int stride = even_.stride;
    return std::min(ceiling_of((outputs - 1) * step_) + (width_ + 2 * stride - 1) * stride,
                    source_length());
  }

  // The samples under the kernel's central lobe.
  constexpr Span central_lobe(int output) const {
    const double at = position(output);
    const double reach = std::max(step_, 1.0) - kPositionRounding;
    const int first = ceiling_of(at - 0.5 - reach);
    return line(output).samples_of({first, floor_of(at - 0.5 + reach) + 1 - first});
  }

 private:
  constexpr Line line_of(int output) const {
    const int step = geometry_.source_grid.step;
    const Stretch& readable = geometry_.readable;
    const int last = source_length() - 1;
    const int first = std::min(static_cast<int>(readable.start / step + kPositionRounding), last);
    const int reached = ceiling_of((readable.start + readable.length) / step - kPositionRounding);
    const int end = std::clamp(reached, first + 1, last + 1);
    if (geometry_.fields == FieldOrder::kNone || end - first < 2) return {first, end - first};

    const int parity = output + (geometry_.fields == FieldOrder::kSwapped ? 1 : 0);
    const int own_first = first + (first + parity) % 2;
    return {own_first, (end - own_first + 1) / 2, 2};
  }

  AxisGeometry geometry_;
  Line even_;  // of those outputs
  Line odd_;
  double step_;
  double reach_;
  int width_;
  bool takes_nearest_;
};

}  // namespace gs
