#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "base/span.hpp"
#include "resample/axis_geometry.hpp"
#include "resample/kernel.hpp"

namespace gs {

// The weights of one direction. Ratio, kernel, siting, crop, flip, fields and edges are all folded
// into them, so output i is simply the sum of weights_of(i)[k] * source[first[i] + k], always
// inside the plane.
struct Axis {
  AxisGeometry geometry;
  double step = 1;  // source samples for each output
  int taps = 0;
  std::vector<int> first;
  std::vector<float> weights;

  // For each output, the samples under the kernel's central lobe: every `lobe_stride`-th of a span.
  std::vector<Span> lobes;
  int lobe_stride = 1;

  // Each of these outputs has the same weights as the one `period` before it, so what is worked out
  // from them can be copied. At an awkward ratio there are none.
  Span repeats;
  int period = 0;

  bool is_repeat(int output) const { return output >= repeats.first && output < repeats.end(); }

  // In a table with `pitch` elements for each output.
  template <class Element>
  void fill_repeats(std::span<Element> table, size_t pitch) const {
    // Each copy is of whole periods, and twice as long as the one before.
    const auto rows = table.subspan((repeats.first - period) * pitch);
    const size_t end = (period + repeats.count) * pitch;
    for (size_t done = period * pitch; done < end; done *= 2)
      std::copy_n(rows.begin(), std::min(done, end - done), rows.begin() + done);
  }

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
