#include "cpu/fixed_pass.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/arithmetic.hpp"

namespace gs::cpu {
namespace {

constexpr int kOne = 1 << kWeightBits;
constexpr SampleFormat kByte;
constexpr double kLargestSample = kByte.centre();

// Rounding the result takes half a code of the 0.75 allowed, and the plan's float weights a little.
constexpr double kAllowedError = 0.249;

// Up to this, a sample between the filters fits in 16 bits, and the last sum in 32.
constexpr double kMaxGain = 3.75;

// The largest sums, over the taps of an output, of the size of a weight and of its rounding error.
struct Bounds {
  double gain = 0;
  double error = 0;
};

// For any picture, in codes, before the result is rounded.
double largest_error(const Bounds& down, const Bounds& along) {
  constexpr double kRounding = 0.5 / (1 << kFractionBits);
  const double between = kLargestSample * down.error + kRounding;
  return between * along.gain + kLargestSample * (down.gain + down.error) * along.error;
}

// Rounds so that the sum is exactly 1, which keeps flat areas flat. The weights that lose least by
// it go the other way. False if one does not fit, or if plain rounding already loses too much.
bool round_keeping_sum(std::span<const float> weights, int16_t* rounded) {
  const auto lost = [&](size_t tap) { return weights[tap] * kOne - rounded[tap]; };
  int missing = kOne;
  double error = 0;
  for (size_t tap = 0; tap < weights.size(); ++tap) {
    const float scaled = weights[tap] * kOne;
    if (std::abs(scaled) > INT16_MAX - 1) return false;
    rounded[tap] = static_cast<int16_t>(scaled + std::copysign(0.5F, scaled));
    missing -= rounded[tap];
    error += std::abs(lost(tap));
  }
  if (kLargestSample * error > kAllowedError * kOne) return false;

  for (const int step = missing > 0 ? 1 : -1; missing != 0; missing -= step) {
    size_t chosen = 0;
    float most = step * lost(0);
    for (size_t tap = 1; tap < weights.size(); ++tap) {
      const float own = step * lost(tap);
      chosen = own > most ? tap : chosen;
      most = std::max(most, own);
    }
    rounded[chosen] += step;
  }
  return true;
}

class RoundedAxis {
 public:
  static std::optional<RoundedAxis> of(const Axis& axis) {
    RoundedAxis rounded(axis);
    for (int output = 0; output < axis.length(); ++output) {
      if (!rounded.add(output)) return std::nullopt;
    }
    axis.fill_repeats(std::span(rounded.weights_), axis.taps);
    return rounded;
  }

  const Bounds& bounds() const { return bounds_; }

  // Each output appears `copies` times in a row.
  template <int kRun>
  FixedAxis in_pairs(int copies) const {
    FixedAxis paired;
    const int odd_pairs = pairs_from(-1);
    const int even_pairs = pairs_from(0);
    paired.origin = odd_pairs < even_pairs ? -1 : 0;
    paired.pairs = std::min(odd_pairs, even_pairs);
    const int count = round_up(axis_->length() * copies, kFixedBlock);
    paired.first.resize(count);
    paired.weights.resize(static_cast<size_t>(count) * paired.pairs);
    for (int index = 0, next = 0; index < count; ++next) {
      const int output = std::min(next, axis_->length() - 1);
      const Span used = used_[output];
      const int start = used.first - paired.origin;
      const int16_t* from = &weights_[offset_of(output) + (used.first - axis_->first[output])];
      const auto half = [&](int tap) -> uint32_t {
        return tap >= 0 && tap < used.count ? static_cast<uint16_t>(from[tap]) : 0;
      };
      for (const int end = std::min(index + copies, count); index < end; ++index) {
        paired.first[index] = start / 2;
        uint32_t* to = &paired.weights[static_cast<size_t>(round_down(index, kRun)) * paired.pairs +
                                       index % kRun];
        for (int pair = 0, tap = -(start % 2); pair < paired.pairs; ++pair, tap += 2)
          to[pair * kRun] = half(tap) | half(tap + 1) << 16;
      }
    }
    return paired;
  }

 private:
  explicit RoundedAxis(const Axis& axis)
      : axis_(&axis), weights_(axis.weights.size()), used_(axis.length()) {}

  size_t offset_of(int output) const { return static_cast<size_t>(output) * axis_->taps; }

  bool add(int output) {
    if (axis_->is_repeat(output)) {
      const int earlier = output - axis_->period;
      used_[output] = used_[earlier];
      used_[output].first += axis_->first[output] - axis_->first[earlier];
      return true;
    }
    const std::span<const float> exact = axis_->weights_of(output);
    int16_t* rounded = &weights_[offset_of(output)];
    if (!round_keeping_sum(exact, rounded)) return false;
    int64_t sizes = 0;
    double error = 0;
    for (int tap = 0; tap < axis_->taps; ++tap) {
      sizes += std::abs(rounded[tap]);
      error += std::abs(static_cast<double>(rounded[tap]) / kOne - exact[tap]);
    }
    int begin = 0;
    int end = axis_->taps;
    while (rounded[begin] == 0) ++begin;
    while (rounded[end - 1] == 0) --end;
    used_[output] = {axis_->first[output] + begin, end - begin};
    const double gain = static_cast<double>(sizes) / kOne;
    bounds_ = {std::max(bounds_.gain, gain), std::max(bounds_.error, error)};
    return gain <= kMaxGain;
  }

  int pairs_from(int origin) const {
    int most = 0;
    for (const Span& used : used_) {
      most = std::max(most, ceil_div((used.first - origin) % 2 + used.count, 2));
    }
    return most;
  }

  const Axis* axis_;
  std::vector<int16_t> weights_;  // as the axis's own
  std::vector<Span> used_;        // [output]: the source samples whose weights are not 0
  Bounds bounds_;
};

// The one channel, of all the reads together, whose codes an output channel takes as they are.
std::optional<int> sole_channel(const Pass& pass, int out_channel) {
  if (pass.bias[out_channel] != kByte.centre()) return std::nullopt;
  std::optional<int> found;
  int index = 0;
  for (const Read& read : reads_of(pass)) {
    for (int channel = 0; channel < read.shape.channels; ++channel, ++index) {
      if (read.mix[channel][out_channel] == 0) continue;
      if (found || read.mix[channel][out_channel] != 1) return std::nullopt;
      found = index;
    }
  }
  return found;
}

bool reads_plain_bytes_alike(const Pass& pass) {
  return std::ranges::all_of(reads_of(pass), [&](const Read& read) {
    return read.shape.sample == kByte && !read.weighting.is_on() && read.antiring == 0 &&
           read.x_axis == pass.reads[0].x_axis && read.y_axis == pass.reads[0].y_axis;
  });
}

std::optional<FixedPass> plan_pass(const ResampleStage& stage, const Pass& pass) {
  const Target& target = pass.target;
  if (target.sample != kByte || target.transposed || !reads_plain_bytes_alike(pass)) {
    return std::nullopt;
  }
  FixedPass fixed;
  for (const Read& read : reads_of(pass)) fixed.channels += read.shape.channels;
  for (int out_channel = 0; out_channel < target.channels; ++out_channel) {
    const std::optional<int> channel = sole_channel(pass, out_channel);
    if (!channel) return std::nullopt;
    fixed.channel_of[out_channel] = *channel;
  }

  const auto down = RoundedAxis::of(stage.axes[pass.reads[0].y_axis]);
  const auto along = RoundedAxis::of(stage.axes[pass.reads[0].x_axis]);
  if (!down || !along || largest_error(down->bounds(), along->bounds()) > kAllowedError) {
    return std::nullopt;
  }
  fixed.down = down->in_pairs<kRowRun>(1);
  fixed.along = along->in_pairs<kSampleRun>(target.plane_channels());
  for (int sample = 0; int& first : fixed.along.first) {
    first *= fixed.channels;
    if (target.interleaved) first += fixed.channel_of[sample++ % target.channels];
  }
  return fixed;
}

}  // namespace

std::vector<FixedPass> plan_fixed_point(const ResampleStage& stage) {
  if (stage.colour || !stage.dither.empty()) return {};
  std::vector<FixedPass> passes;
  for (const Pass& pass : stage.passes) {
    std::optional<FixedPass> fixed = plan_pass(stage, pass);
    if (!fixed) return {};
    passes.push_back(std::move(*fixed));
  }
  return passes;
}

}  // namespace gs::cpu
