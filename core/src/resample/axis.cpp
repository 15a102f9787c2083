#include "resample/axis.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

#include "base/arithmetic.hpp"
#include "resample/sampling.hpp"

namespace gs {
namespace {

// The kernel is weighed for several outputs together.
constexpr int kWeightsAtOnce = 512;

// Makes the weights of an axis.
class AxisMaker {
 public:
  AxisMaker(const AxisGeometry& geometry, const Kernel& kernel)
      : kernel_(kernel),
        sampling_(geometry, kernel),
        step_(sampling_.step()),
        width_(sampling_.width()),
        length_(sampling_.length()),
        pitch_(std::min((width_ - 1) * sampling_.line(0).stride + 1, sampling_.source_length())),
        spans_(length_) {
    axis_.geometry = geometry;
    axis_.step = step_;
    axis_.weights.resize(static_cast<size_t>(length_) * pitch_);
    axis_.lobe_stride = sampling_.line(0).stride;
  }

  Axis build(bool with_lobes) && {
    find_repeats();
    weigh_outputs(0, axis_.repeats.first);
    copy_repeats();
    weigh_outputs(axis_.repeats.end(), length_);
    equalise_taps();
    for (int output = 0; with_lobes && output < length_; ++output)
      axis_.lobes.push_back(sampling_.central_lobe(output));
    return std::move(axis_);
  }

 private:
  float* row(int output) { return &axis_.weights[static_cast<size_t>(output) * pitch_]; }

  void find_repeats() {
    // Which sample is the nearest can hang on the last bit of a position.
    if (axis_.lobe_stride != 1 || sampling_.takes_nearest()) return;
    const auto is_near_edge = [&](int output) {
      const int index = sampling_.first_index(sampling_.position(output));
      return index < 0 || index + 2 * width_ > sampling_.line(0).count;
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
    const int shift =
        floor_of(axis_.period * step_ + 0.5) * (axis_.geometry.used.reversed ? -1 : 1);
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
      for (int i = 0; i < count; ++i) positions[i] = sampling_.position(begin + i);
      for (int i = 0; i < count; ++i) indices[i] = sampling_.first_index(positions[i]);
      for (int i = 0; i < count; ++i) {
        const double at = positions[i];
        const int index = indices[i];
        for (int tap = 0; tap < width_; ++tap) weights[i * width_ + tap] = index + tap + 0.5 - at;
      }
      kernel_.weigh(weights, step_);
      for (int i = 0; i < count; ++i) {
        const double at = positions[i];
        if (sampling_.takes_one_sample(at)) {
          set_row(begin + i, floor_of(at), std::array{1.0});
        } else {
          set_row(begin + i, indices[i], std::span(weights).subspan(i * width_, width_));
        }
      }
    }
  }

  // `weights` go with the line's samples from `index` on, which may lie past its ends.
  void set_row(int output, int index, std::span<const double> weights) {
    for (; is_negligible(weights.front()); ++index) weights = weights.subspan(1);
    while (is_negligible(weights.back())) weights = weights.first(weights.size() - 1);
    const Line own = sampling_.line(output);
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
    const Span span = own.samples_of({index, count});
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
      axis_.first[output] = std::min(spans_[output].first, sampling_.source_length() - taps);
      float* to = &axis_.weights[static_cast<size_t>(output) * taps];
      if (taps < pitch_) std::memmove(to, row(output), taps * sizeof(float));
      const int zeros = spans_[output].first - axis_.first[output];
      if (zeros > 0) std::rotate(to, to + taps - zeros, to + taps);
    }
    axis_.weights.resize(static_cast<size_t>(length_) * taps);
  }

  const Kernel& kernel_;
  AxisSampling sampling_;
  double step_;
  int width_;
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
  for (auto row = axis.weights.begin(); row != axis.weights.end(); row += axis.taps) {
    const std::span weights(row, axis.taps);
    const double gain = 1 / std::accumulate(weights.begin(), weights.end(), 0.0);
    double sum = 0;
    double rounded_sum = 0;
    for (float& weight : weights) {
      sum += weight;
      const double before = std::exchange(rounded_sum, round_for_exact_sums(sum * gain));
      weight = static_cast<float>(rounded_sum - before);
    }
  }
}

}  // namespace gs
