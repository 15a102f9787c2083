#pragma once

#include <span>
#include <vector>

#include "base/span.hpp"
#include "image/image.hpp"
#include "plan/framing.hpp"
#include "plan/kernel.hpp"

namespace gs {

// Which field of the source each field of the output comes from.
enum class FieldOrder { kNone, kSame, kSwapped };

// How one plane maps onto another along one direction.
struct AxisGeometry {
  int source_extent = 0;  // of the whole picture, in luma samples
  Stretch used;
  Stretch readable;
  int output_extent = 0;
  Grid source_grid;
  Grid output_grid;
  FieldOrder fields = FieldOrder::kNone;

  bool operator==(const AxisGeometry&) const = default;
};

// The weights of one direction. Ratio, kernel, siting, crop, flip, fields and edges are all folded
// into them, so output i is simply the sum of weights_of(i)[k] * source[first[i] + k], always
// inside the plane.
struct Axis {
  double step = 1;  // source samples for each output
  int taps = 0;
  std::vector<int> first;
  std::vector<float> weights;

  // For each output, the samples under the kernel's central lobe: every `lobe_stride`-th of a span.
  std::vector<Span> lobes;
  int lobe_stride = 1;

  int length() const { return static_cast<int>(first.size()); }

  std::span<const float> weights_of(int output) const {
    return std::span(weights).subspan(static_cast<size_t>(output) * taps, taps);
  }

  // What the taps of outputs [begin, end) read.
  Span sources_of(int begin, int end) const;
};

Axis make_axis(const AxisGeometry& geometry, const Kernel& kernel, bool with_lobes);

// Rounds the weights so that each output's add up to exactly 1 in fp32, in any order.
void make_sums_exact(Axis& axis);

}  // namespace gs
