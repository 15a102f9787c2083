#include "cuda/tensor/precision.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "cuda/tensor/half.hpp"

namespace gs::cuda {
namespace {

// fp16 holds every centred code up to this depth exactly.
constexpr int kMaxSourceDepth = 10;

// Rounds so that the sum stays exactly 1: the smallest weight takes up what the others lose.
void round_keeping_sum(std::span<const float> weights, float* rounded) {
  const auto size_of = [](float weight) { return weight == 0 ? INFINITY : std::abs(weight); };
  size_t smallest = 0;
  float least = INFINITY;
  for (size_t tap = 0; tap < weights.size(); ++tap) {
    smallest = size_of(weights[tap]) < least ? tap : smallest;
    least = std::min(least, size_of(weights[tap]));
  }
  constexpr float kMostLost = 0x1p-9F;
  const float grid = half_spacing(least + kMostLost);
  std::ranges::transform(weights, rounded, [&](float weight) {
    return round_to_multiple(weight, std::max(half_spacing(weight), grid));
  });
  const double sum = std::accumulate(rounded, rounded + weights.size(), 0.0);
  float& adjusted = rounded[smallest];
  adjusted = round_to_half(static_cast<float>(adjusted + (1 - sum)));
}

HalfAxis round_axis(const Axis& axis, bool keep_sums) {
  HalfAxis bounds{std::vector<float>(axis.weights.size())};
  if (!keep_sums) std::ranges::transform(axis.weights, bounds.weights.begin(), round_to_half);
  for (int output = 0; output < axis.length(); ++output) {
    if (axis.is_repeat(output)) continue;
    float* rounded = &bounds.weights[static_cast<size_t>(output) * axis.taps];
    if (keep_sums) round_keeping_sum(axis.weights_of(output), rounded);
    double gain = 0;
    double half_error = 0;
    double split_error = 0;
    for (const float weight : axis.weights_of(output)) {
      const float lost = weight - *rounded++;
      gain += std::abs(weight);
      half_error += std::abs(lost);
      split_error += std::abs(lost - round_to_half(lost));
    }
    bounds.gain = std::max(bounds.gain, gain);
    bounds.half_error = std::max(bounds.half_error, half_error);
    bounds.split_error = std::max(bounds.split_error, split_error);
  }
  bounds.copies =
      std::ranges::all_of(axis.weights, [](float weight) { return weight == 0 || weight == 1; });
  axis.fill_repeats(std::span(bounds.weights), axis.taps);
  // Each addend is cut, not rounded, at 2^-23 of the largest at worst. A tap makes up to three, and
  // each instruction adds the running sum.
  const int instructions = 3 * (axis.taps / kGroup + 2);
  bounds.sum_error = bounds.copies ? 0 : (3 * axis.taps + instructions) * 0x1p-23 * bounds.gain;
  return bounds;
}

// What the first product takes in.
struct Values {
  double largest = 0;
  bool are_signed = true;
  double rest = 0;  // the share of a value that its first fp16 part may leave to a second

  // Of any part of a sum, with weights that add up to 1 and whose sizes add up to `gain`.
  double peak(double gain) const { return largest * (are_signed ? gain : (gain + 1) / 2); }
};

// Of the two products.
double error_of(const HalfAxis& x, const HalfAxis& y, Precision precision, const Values& values) {
  const double rest = values.rest;
  // What an addition cuts off goes by the power of two of its largest addend.
  const auto sum_error = [](const HalfAxis& axis, double peak) {
    return axis.sum_error / axis.gain * std::exp2(std::floor(std::log2(peak)));
  };
  // The product of what a weight and a value lost is left out.
  const auto weight_error = [&](const HalfAxis& axis, Precision splits_from, double lost) {
    return precision >= splits_from ? axis.split_error + axis.half_error * lost : axis.half_error;
  };

  // A whole value makes two addends with each weight, where a split one makes three.
  double along = sum_error(x, values.peak(x.gain)) * (rest > 0 ? 1 : 2.0 / 3) +
                 values.largest * weight_error(x, Precision::kSplitWeights, rest);
  const double between = values.peak(x.gain) + along;
  if (!x.copies || rest > 0) {
    const double rounding = half_spacing(static_cast<float>(between)) / 2;
    along += precision == Precision::kSplit ? rounding * 0x1p-11 : rounding;
  }
  return along * y.gain + sum_error(y, values.peak(x.gain * y.gain) + along * y.gain) +
         between * weight_error(y, Precision::kSplitDown, 0x1p-11);
}

// In source codes.
double error_of(const Read& read, const HalfAxis& x, const HalfAxis& y, Precision precision) {
  const double centre = read.shape.sample.centre();
  if (!read.weighting.is_on()) return error_of(x, y, precision, {.largest = centre});

  constexpr double kLeastPromisedAlpha = 1.0 / 16;
  const double white = read.shape.sample.max_code();
  if (precision != Precision::kSplit || centre * white * kAlphaScale * x.gain > kLargestHalf)
    return INFINITY;
  return (error_of(x, y, precision, {.largest = centre * white, .rest = 0x1p-11}) +
          centre * error_of(x, y, precision, {.largest = white, .are_signed = false})) /
         (kLeastPromisedAlpha * white);
}

// In the units of the pass's output channels.
double allowed_error(const ResampleStage& stage, const SampleFormat& output) {
  constexpr double kSignalError = 0x1p-12;
  if (stage.colour) return output.depth <= kMaxSourceDepth ? kSignalError : 0;
  if (output.is_float()) return 0x1p-16 - 0x1p-20;  // the rest is for mixing in fp32
  // Rounding the result takes half a code of the 0.75 that 8 bits allow, and of the 1 for more.
  constexpr double kForFp32 = 0.002;
  return (output.depth <= 8 ? 0.25 : 0.5) - std::max(kForFp32, output.max_code() * 0x1p-21);
}

bool keeps_bound(const ResampleStage& stage, const Pass& pass, const std::vector<HalfAxis>& axes,
                 Precision precision) {
  // A transfer curve magnifies errors near black without limit.
  if (stage.colour && precision != Precision::kSplit) return false;
  double channel_errors[kMaxChannels] = {};
  for (const Read& read : reads_of(pass)) {
    if (read.shape.sample.depth > kMaxSourceDepth) return false;
    const double error = error_of(read, axes[read.x_axis], axes[read.y_axis], precision);
    if (std::isinf(error)) return false;
    for (const auto& mix : read.mix) {
      for (int out_channel = 0; out_channel < kMaxChannels; ++out_channel)
        channel_errors[out_channel] += std::abs(mix[out_channel]) * error;
    }
  }
  return std::ranges::max(channel_errors) <= allowed_error(stage, pass.target.sample);
}

// If not, a flat area may lie near the border between two codes, where any error shows.
bool keeps_codes(const ResampleStage& stage) {
  const auto is_whole = [](float value) { return value == std::round(value); };
  return !stage.colour && stage.dither.empty() &&
         std::ranges::all_of(stage.passes, [&](const Pass& pass) {
           return std::ranges::all_of(pass.bias, is_whole) &&
                  std::ranges::all_of(reads_of(pass), [&](const Read& read) {
                    return std::ranges::all_of(read.mix, [&](const auto& mix) {
                      return std::ranges::all_of(mix, is_whole);
                    });
                  });
         });
}

}  // namespace

std::vector<HalfAxis> round_axes(const ResampleStage& stage) {
  const bool keep_sums = !keeps_codes(stage);
  std::vector<HalfAxis> axes;
  axes.reserve(stage.axes.size());
  for (const Axis& axis : stage.axes) axes.push_back(round_axis(axis, keep_sums));
  return axes;
}

std::optional<Precision> precision_for(const ResampleStage& stage,
                                       const std::vector<HalfAxis>& axes) {
  for (const Precision precision :
       {Precision::kHalf, Precision::kSplitDown, Precision::kSplitWeights, Precision::kSplit}) {
    const auto is_kept = [&](const Pass& pass) {
      return keeps_bound(stage, pass, axes, precision);
    };
    if (std::ranges::all_of(stage.passes, is_kept)) return precision;
  }
  return std::nullopt;
}

const char* to_text(Precision precision) {
  constexpr const char* kNames[] = {"fp16", "fp16 with split vertical weights",
                                    "fp16 with split weights", "split fp16"};
  return kNames[static_cast<int>(precision)];
}

}  // namespace gs::cuda
