// Which source samples make each output sample, along one axis.
#pragma once

#include <vector>

#include "support/kernel.hpp"
#include "support/picture.hpp"

namespace gpuscale::test {

// A channel's samples along one axis. Sample k lies at k * subsampling + first_position on the
// luma grid, where luma sample k covers [k, k + 1).
struct Axis {
  int luma_length;
  int subsampling = 1;
  double first_position = 0.5;

  int length() const { return (luma_length - 1) / subsampling + 1; }
  double position(int sample) const { return sample * subsampling + first_position; }
  bool operator==(const Axis&) const = default;
};

Axis horizontal_axis(const Description& description, size_t channel);
Axis vertical_axis(const Description& description, size_t channel);

// A stretch of the luma grid.
struct Span {
  double start;
  double length;

  double end() const { return start + length; }
};

// How the source lies on the output, along one axis.
struct Mapping {
  Span shown;     // what fills the output
  Span readable;  // only the samples that this touches are read
  bool reversed = false;
  bool interlaced = false;
  bool swaps_fields = false;  // even output rows come from odd source rows
};

// Neighbouring source samples, all inside the picture, whose weights sum to 1.
struct Taps {
  int first;
  std::vector<double> weights;
  int stride = 1;  // 2 within a field

  int sample(size_t tap) const { return first + static_cast<int>(tap) * stride; }
  int last() const { return sample(weights.size() - 1); }
};

// Source samples for each output sample.
double shrink_factor(const Axis& source, const Axis& output, const Mapping& mapping);

// One entry for each output sample.
std::vector<Taps> axis_taps(const Axis& source, const Axis& output, const Kernel& kernel,
                            const Mapping& mapping);

// The same, for the whole source.
std::vector<Taps> axis_taps(const Axis& source, const Axis& output, const Kernel& kernel);

}  // namespace gpuscale::test
