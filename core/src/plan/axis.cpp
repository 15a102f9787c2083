#include "plan/axis.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/arithmetic.hpp"

namespace gs {
namespace {

// What rounding leaves of a kernel's zero crossing.
constexpr double kNegligibleWeight = 1e-13;

// In source samples, where sample k covers [k, k + 1). Dividing last keeps a position that lies on
// a border exactly there, which `nearest` depends on.
double position_of(const AxisGeometry& geometry, int output) {
  const double on_output = output * geometry.output_grid.step + geometry.output_grid.first;
  const double on_source = on_output * geometry.source_extent / geometry.output_extent;
  return (on_source - geometry.source_grid.first) / geometry.source_grid.step + 0.5;
}

double step_of(const AxisGeometry& geometry) {
  return static_cast<double>(geometry.source_extent) * geometry.output_grid.step /
         (static_cast<double>(geometry.output_extent) * geometry.source_grid.step);
}

bool lies_on_source_samples(const AxisGeometry& geometry) {
  const double position = position_of(geometry, 0);
  return step_of(geometry) == 1 && position - std::floor(position) == 0.5;
}

int mirror_then_clamp(int index, int length) {
  const int mirrored = index < 0 ? -1 - index : index >= length ? 2 * length - 1 - index : index;
  return std::clamp(mirrored, 0, length - 1);
}

// Appends one output's normalised weights to `weights`, and returns the samples that they go with.
// `folded` has an element for each source sample, and is all zeros between calls.
Span append_weights(const Kernel& kernel, double position, double step, std::vector<double>& folded,
                    std::vector<float>& weights) {
  const int length = static_cast<int>(folded.size());
  const double reach = kernel.reach(step);
  const int begin = static_cast<int>(std::ceil(position - 0.5 - reach));
  const int end = static_cast<int>(std::floor(position - 0.5 + reach)) + 1;

  Span span;
  double total = 0;
  for (int sample = begin; sample < end; ++sample) {
    const double weight = kernel.weight(sample + 0.5 - position, step);
    if (std::abs(weight) < kNegligibleWeight) continue;
    const int inside = mirror_then_clamp(sample, length);
    folded[inside] += weight;
    total += weight;
    span = join(span, {inside, 1});
  }
  for (int sample = span.first; sample < span.end(); ++sample) {
    weights.push_back(static_cast<float>(std::exchange(folded[sample], 0) / total));
  }
  return span;
}

// Gives every output the same number of taps, padding with zeros on the side that has room.
Axis with_equal_taps(int source_length, const std::vector<Span>& spans,
                     const std::vector<float>& weights) {
  Axis axis;
  axis.source_length = source_length;
  axis.taps = std::ranges::max(spans, {}, &Span::count).count;
  axis.weights.resize(spans.size() * axis.taps);
  const float* from = weights.data();
  float* to = axis.weights.data();
  for (const Span& span : spans) {
    const int first = std::min(span.first, source_length - axis.taps);
    axis.first.push_back(first);
    std::copy_n(from, span.count, to + (span.first - first));
    from += span.count;
    to += axis.taps;
  }
  return axis;
}

}  // namespace

Span Axis::sources_of(int begin, int end) const {
  const auto [lowest, highest] = std::minmax_element(first.begin() + begin, first.begin() + end);
  return {*lowest, *highest + taps - *lowest};
}

Axis make_axis(const AxisGeometry& geometry, const Kernel& kernel) {
  // Even a kernel that blurs leaves an unchanged axis alone.
  const Kernel used = lies_on_source_samples(geometry) ? Kernel{KernelShape::kNearest} : kernel;
  const int source_length = ceil_div(geometry.source_extent, geometry.source_grid.step);
  const int length = ceil_div(geometry.output_extent, geometry.output_grid.step);
  const double step = step_of(geometry);

  std::vector<double> folded(source_length);
  std::vector<float> weights;
  std::vector<Span> spans(length);
  for (int output = 0; output < length; ++output) {
    spans[output] = append_weights(used, position_of(geometry, output), step, folded, weights);
  }
  return with_equal_taps(source_length, spans, weights);
}

}  // namespace gs
