#include "plan/axis.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/arithmetic.hpp"

namespace gs {
namespace {

// What rounding leaves of a kernel's zero crossing.
constexpr double kNegligibleWeight = 1e-13;

// A position this near to a border is on it.
constexpr double kPositionRounding = 1e-9;

// In source samples, where sample k covers [k, k + 1). Dividing last keeps a position that lies on
// a border exactly there, which `nearest` depends on.
double position_of(const AxisGeometry& geometry, int output) {
  double on_output = output * geometry.output_grid.step + geometry.output_grid.first;
  if (geometry.used.reversed) on_output = geometry.output_extent - on_output;
  const double on_source =
      geometry.used.start + on_output * geometry.used.length / geometry.output_extent;
  return (on_source - geometry.source_grid.first) / geometry.source_grid.step + 0.5;
}

double step_of(const AxisGeometry& geometry) {
  return geometry.used.length * geometry.output_grid.step /
         (static_cast<double>(geometry.output_extent) * geometry.source_grid.step);
}

// The source samples that one output may read: all that the crop touches, or one field of them.
struct Line {
  int first = 0;
  int count = 0;
  int stride = 1;

  double position_on(double position) const { return (position - first - 0.5) / stride + 0.5; }

  // Mirrored once at the ends, then clamped.
  int sample(int index) const {
    const int mirrored = index < 0 ? -1 - index : index >= count ? 2 * count - 1 - index : index;
    return first + std::clamp(mirrored, 0, count - 1) * stride;
  }
};

Line line_of(const AxisGeometry& geometry, int output) {
  const int step = geometry.source_grid.step;
  const Stretch& readable = geometry.readable;
  const int last = ceil_div(geometry.source_extent, step) - 1;
  const int first = std::min(static_cast<int>(readable.start / step + kPositionRounding), last);
  const auto reached =
      static_cast<int>(std::ceil((readable.start + readable.length) / step - kPositionRounding));
  const int end = std::clamp(reached, first + 1, last + 1);
  if (geometry.fields == FieldOrder::kNone || end - first < 2) return {first, end - first};

  const int parity = output + (geometry.fields == FieldOrder::kSwapped ? 1 : 0);
  const int own_first = first + (first + parity) % 2;
  return {own_first, (end - own_first + 1) / 2, 2};
}

// Appends one output's normalised weights to `weights`, and returns the samples that they go with.
// `folded` has an element for each source sample, and is all zeros between calls.
Span append_weights(const Kernel& kernel, const Line& line, double position, double step,
                    std::vector<double>& folded, std::vector<float>& weights) {
  const double reach = kernel.reach(step);
  const int begin = static_cast<int>(std::ceil(position - 0.5 - reach));
  const int end = static_cast<int>(std::floor(position - 0.5 + reach)) + 1;

  Span span;
  double total = 0;
  for (int index = begin; index < end; ++index) {
    const double weight = kernel.weight(index + 0.5 - position, step);
    if (std::abs(weight) < kNegligibleWeight) continue;
    const int sample = line.sample(index);
    folded[sample] += weight;
    total += weight;
    span = join(span, {sample, 1});
  }
  for (int sample = span.first; sample < span.end(); ++sample) {
    weights.push_back(static_cast<float>(std::exchange(folded[sample], 0) / total));
  }
  return span;
}

Span central_lobe(const Line& line, double position, double step) {
  const double reach = std::max(step, 1.0) - kPositionRounding;
  Span span;
  for (int index = static_cast<int>(std::ceil(position - 0.5 - reach));
       index + 0.5 <= position + reach; ++index) {
    span = join(span, {line.sample(index), 1});
  }
  return span;
}

// Gives every output the same number of taps, padding with zeros on the side that has room.
Axis with_equal_taps(int source_length, const std::vector<Span>& spans,
                     const std::vector<float>& weights) {
  Axis axis;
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

Axis make_axis(const AxisGeometry& geometry, const Kernel& kernel, bool with_lobes) {
  const int source_length = ceil_div(geometry.source_extent, geometry.source_grid.step);
  const int length = ceil_div(geometry.output_extent, geometry.output_grid.step);
  const double step = step_of(geometry);

  std::vector<double> folded(source_length);
  std::vector<float> weights;
  std::vector<Span> spans(length);
  std::vector<Span> lobes;
  for (int output = 0; output < length; ++output) {
    const Line line = line_of(geometry, output);
    const double position = line.position_on(position_of(geometry, output));
    // Even a kernel that blurs leaves an unchanged axis alone.
    const bool copied = step == 1 && position - std::floor(position) == 0.5;
    const bool too_thin = kernel.shape == KernelShape::kArea && step < kPositionRounding;
    spans[output] = append_weights(copied || too_thin ? Kernel{KernelShape::kNearest} : kernel,
                                   line, position, step, folded, weights);
    if (with_lobes) lobes.push_back(central_lobe(line, position, step));
  }
  Axis axis = with_equal_taps(source_length, spans, weights);
  axis.step = step;
  axis.lobes = std::move(lobes);
  axis.lobe_stride = line_of(geometry, 0).stride;
  return axis;
}

void make_sums_exact(Axis& axis) {
  constexpr double kUnit = 0x1p-23;  // every multiple below 2 is a float
  for (auto row = axis.weights.begin(); row != axis.weights.end(); row += axis.taps) {
    const std::span weights(row, axis.taps);
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    double sum = 0;
    double rounded_sum = 0;
    for (float& weight : weights) {
      sum += weight;
      weight = static_cast<float>(std::round(sum / total / kUnit) * kUnit - rounded_sum);
      rounded_sum += weight;
    }
  }
}

}  // namespace gs
