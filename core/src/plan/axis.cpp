#include "plan/axis.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

#include "base/arithmetic.hpp"

namespace gs {
namespace {

// What rounding leaves of a kernel's zero crossing.
constexpr double kNegligibleWeight = 1e-13;

// A position this near to a border is on it.
constexpr double kPositionRounding = 1e-9;

// The kernel is weighed for several outputs together.
constexpr int kWeightsAtOnce = 512;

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

Span central_lobe(const Line& line, double position, double step) {
  const double reach = std::max(step, 1.0) - kPositionRounding;
  Span span;
  for (int index = static_cast<int>(std::ceil(position - 0.5 - reach));
       index + 0.5 <= position + reach; ++index) {
    span = join(span, {line.sample(index), 1});
  }
  return span;
}

// The C library's is a call on many processors.
int floor_of(double value) {
  const auto whole = static_cast<int>(value);
  return whole - (value < whole ? 1 : 0);
}

// Makes the weights of an axis.
class AxisMaker {
 public:
  AxisMaker(const AxisGeometry& geometry, const Kernel& kernel)
      : geometry_(geometry),
        kernel_(kernel),
        lines_{line_of(geometry, 0), line_of(geometry, 1)},
        step_(step_of(geometry)),
        reach_(kernel.reach(step_)),
        width_(static_cast<int>(std::ceil(2 * reach_))),
        source_length_(ceil_div(geometry.source_extent, geometry.source_grid.step)),
        length_(ceil_div(geometry.output_extent, geometry.output_grid.step)),
        pitch_(std::min((width_ - 1) * lines_[0].stride + 1, source_length_)),
        spans_(length_) {
    axis_.step = step_;
    axis_.weights.resize(static_cast<size_t>(length_) * pitch_);
    axis_.lobe_stride = lines_[0].stride;
  }

  Axis build(bool with_lobes) && {
    find_repeats();
    weigh_outputs(0, axis_.repeats.first);
    copy_repeats();
    weigh_outputs(axis_.repeats.end(), length_);
    equalise_taps();
    for (int output = 0; with_lobes && output < length_; ++output)
      axis_.lobes.push_back(central_lobe(line(output), position(output), step_));
    return std::move(axis_);
  }

 private:
  const Line& line(int output) const { return lines_[output % 2]; }

  double position(int output) const {
    return line(output).position_on(position_of(geometry_, output));
  }

  // On the line, of the first of the width_ samples within the kernel's reach.
  int first_index(double at) const { return floor_of(at - 0.5 - reach_) + 1; }

  float* row(int output) { return &axis_.weights[static_cast<size_t>(output) * pitch_]; }

  bool takes_nearest() const {
    return kernel_.shape == KernelShape::kNearest ||
           (kernel_.shape == KernelShape::kArea && step_ < kPositionRounding);
  }

  void find_repeats() {
    // Which sample is the nearest can hang on the last bit of a position.
    if (lines_[0].stride != 1 || takes_nearest()) return;
    const auto is_near_edge = [&](int output) {
      const int index = first_index(position(output));
      return index < 0 || index + 2 * width_ > lines_[0].count;
    };
    int begin = 0;
    int end = length_;
    while (begin < end && is_near_edge(begin)) ++begin;
    while (begin < end && is_near_edge(end - 1)) --end;
    for (int period = 1; begin + period < end; ++period) {
      const double shift = period * step_;
      if (std::abs(shift - floor_of(shift + 0.5)) * length_ < kPositionRounding * period) {
        axis_.repeats = {begin + period, end - begin - period};
        axis_.period = period;
        return;
      }
    }
  }

  void copy_repeats() {
    const int shift = floor_of(axis_.period * step_ + 0.5) * (geometry_.used.reversed ? -1 : 1);
    for (int output = axis_.repeats.first; output < axis_.repeats.end(); ++output) {
      const Span& earlier = spans_[output - axis_.period];
      spans_[output] = {earlier.first + shift, earlier.count};
    }
    axis_.fill_repeats(std::span(axis_.weights), pitch_);
  }

  void weigh_outputs(int begin, int end) {
    const int batch = ceil_div(kWeightsAtOnce, width_);
    std::vector<double> positions(batch);
    std::vector<int> indices(batch);
    std::vector<double> weights;
    for (; begin < end; begin += batch) {
      const int count = std::min(batch, end - begin);
      weights.resize(static_cast<size_t>(count) * width_);
      // In short loops, the divisions of many outputs overlap.
      for (int i = 0; i < count; ++i) positions[i] = position(begin + i);
      for (int i = 0; i < count; ++i) indices[i] = first_index(positions[i]);
      for (int i = 0; i < count; ++i) {
        const double at = positions[i];
        const int index = indices[i];
        for (int tap = 0; tap < width_; ++tap) weights[i * width_ + tap] = index + tap + 0.5 - at;
      }
      kernel_.weigh(weights, step_);
      for (int i = 0; i < count; ++i) {
        const double at = positions[i];
        // Even a kernel that blurs leaves an unchanged axis alone.
        if (takes_nearest() || (step_ == 1 && at - floor_of(at) == 0.5)) {
          set_row(begin + i, floor_of(at), std::array{1.0});
        } else {
          set_row(begin + i, indices[i], std::span(weights).subspan(i * width_, width_));
        }
      }
    }
  }

  // `weights` go with the line's samples from `index` on, which may lie past its ends.
  void set_row(int output, int index, std::span<const double> weights) {
    const auto is_negligible = [](double weight) { return std::abs(weight) < kNegligibleWeight; };
    for (; is_negligible(weights.front()); ++index) weights = weights.subspan(1);
    while (is_negligible(weights.back())) weights = weights.first(weights.size() - 1);
    const Line& own = line(output);
    spans_[output] = {own.first + index, static_cast<int>(weights.size())};
    if (own.stride != 1 || index < 0 || index + std::ssize(weights) > own.count) {
      spans_[output] = fold(own, index, weights);
      weights = folded_;
    }
    const double gain = 1 / std::accumulate(weights.begin(), weights.end(), 0.0);
    float* to = row(output);
    for (const double weight : weights)
      *to++ = static_cast<float>((is_negligible(weight) ? 0 : weight) * gain);
  }

  // Adds up the weights that go with each source sample, in folded_.
  Span fold(const Line& own, int index, std::span<const double> weights) {
    const auto count = static_cast<int>(weights.size());
    Span span;
    for (int tap = 0; tap < count; ++tap) span = join(span, {own.sample(index + tap), 1});
    folded_.assign(span.count, 0);
    for (int tap = 0; tap < count; ++tap)
      folded_[own.sample(index + tap) - span.first] += weights[tap];
    return span;
  }

  // Pads with zeros on the side that has room.
  void equalise_taps() {
    const int taps = axis_.taps = std::ranges::max(spans_, {}, &Span::count).count;
    axis_.first.resize(length_);
    for (int output = 0; output < length_; ++output) {
      axis_.first[output] = std::min(spans_[output].first, source_length_ - taps);
      float* to = &axis_.weights[static_cast<size_t>(output) * taps];
      if (taps < pitch_) std::memmove(to, row(output), taps * sizeof(float));
      const int zeros = spans_[output].first - axis_.first[output];
      if (zeros > 0) std::rotate(to, to + taps - zeros, to + taps);
    }
    axis_.weights.resize(static_cast<size_t>(length_) * taps);
  }

  const AxisGeometry& geometry_;
  const Kernel& kernel_;
  Line lines_[2];  // of even and odd outputs
  double step_;
  double reach_;
  int width_;
  int source_length_;
  int length_;
  int pitch_;                // of the weights, until the taps are equal
  std::vector<Span> spans_;  // the source samples of each output
  std::vector<double> folded_;
  Axis axis_;
};

}  // namespace

Span Axis::sources_of(int begin, int end) const {
  const auto [lowest, highest] = std::minmax_element(first.begin() + begin, first.begin() + end);
  return {*lowest, *highest + taps - *lowest};
}

Axis make_axis(const AxisGeometry& geometry, const Kernel& kernel, bool with_lobes) {
  return AxisMaker(geometry, kernel).build(with_lobes);
}

void make_sums_exact(Axis& axis) {
  // Adding this rounds to a multiple of 2^-23. Every such multiple below 2 is a float.
  constexpr double kRounder = 0x1.8p29;
  for (auto row = axis.weights.begin(); row != axis.weights.end(); row += axis.taps) {
    const std::span weights(row, axis.taps);
    const double gain = 1 / std::accumulate(weights.begin(), weights.end(), 0.0);
    double sum = 0;
    double rounded_sum = 0;
    for (float& weight : weights) {
      sum += weight;
      const double before = std::exchange(rounded_sum, sum * gain + kRounder - kRounder);
      weight = static_cast<float>(rounded_sum - before);
    }
  }
}

}  // namespace gs
