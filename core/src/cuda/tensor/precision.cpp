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

constexpr double kLeastPromisedAlpha = 1.0 / 16;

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

HalfAxis round_axis(const Axis& axis, bool keep_sums, const GpuProperties& gpu) {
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
  // Each addend is cut, not rounded. A tap makes up to three, and each of the tensor cores' sums
  // has the running one for another, and is then cut to fp32.
  const int sums = 3 * (axis.taps + 2 * kGroup) / gpu.products_in_a_sum();
  const double cuts = std::ldexp(3 * axis.taps + sums, -gpu.bits_in_a_sum()) + sums * 0x1p-23;
  bounds.sum_error = bounds.copies ? 0 : cuts * bounds.gain;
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

// What is taken as the sum of two in fp16, and what is summed apart.
struct Splits {
  bool weights_along = true;
  bool weights_down = true;
  bool between = true;  // the first product
  int parts = 1;        // of the source's columns, which each go through both products

  static Splits of(Precision precision) {
    return {precision >= Precision::kSplitWeights, precision >= Precision::kSplitDown,
            precision == Precision::kSplit};
  }

  bool has_all() const { return weights_along && weights_down && between; }
};

// Of the two products.
double error_of(const HalfAxis& x, const HalfAxis& y, Splits splits, const Values& values) {
  const double rest = values.rest;
  // What an addition cuts off goes by the power of two of its largest addend.
  const auto sum_error = [](const HalfAxis& axis, double peak) {
    return axis.sum_error / axis.gain * std::exp2(std::floor(std::log2(peak)));
  };
  // The product of what a weight and a value lost is left out.
  const auto weight_error = [&](const HalfAxis& axis, bool is_split, double lost) {
    return is_split ? axis.split_error + axis.half_error * lost : axis.half_error;
  };

  // A whole value makes two addends with each weight, where a split one makes three.
  double along = sum_error(x, values.peak(x.gain)) * (rest > 0 ? 1 : 2.0 / 3) +
                 values.largest * weight_error(x, splits.weights_along, rest);
  // Each part is rounded by its own size, and the parts' sizes can add up to more than the whole's.
  const bool is_whole = splits.parts == 1;
  const double between = (is_whole ? values.peak(x.gain) : values.largest * x.gain) + along;
  if (!x.copies || rest > 0) {
    const double rounding =
        is_whole ? half_spacing(static_cast<float>(between)) / 2 : between * 0x1p-11;
    along += splits.between ? rounding * 0x1p-11 : rounding;
  }
  const double down =
      is_whole ? sum_error(y, values.peak(x.gain * y.gain) + along * y.gain)
               : (y.sum_error + (splits.parts - 1) * 0x1p-24 * y.gain) * (between + along);
  return along * y.gain + down + between * weight_error(y, splits.weights_down, 0x1p-11);
}

// In source codes.
double error_of(const Read& read, const HalfAxis& x, const HalfAxis& y, Splits splits) {
  const double centre = read.shape.sample.centre();
  if (!read.weighting.is_on()) return error_of(x, y, splits, {.largest = centre});

  const double white = read.shape.sample.max_code();
  if (!splits.has_all() || centre * white * kAlphaScale * x.gain > kLargestHalf) return INFINITY;
  return (error_of(x, y, splits, {.largest = centre * white, .rest = 0x1p-11}) +
          centre * error_of(x, y, splits, {.largest = white, .are_signed = false})) /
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

// `error_in(read)` is in the units of the read's samples.
template <class ErrorIn>
bool keeps_bound(const ResampleStage& stage, ErrorIn error_in) {
  return std::ranges::all_of(stage.passes, [&](const Pass& pass) {
    double channel_errors[kMaxChannels] = {};
    for (const Read& read : reads_of(pass)) {
      const double error = error_in(read);
      if (std::isinf(error)) return false;
      for (const auto& mix : read.mix) {
        for (int out_channel = 0; out_channel < kMaxChannels; ++out_channel)
          channel_errors[out_channel] += std::abs(mix[out_channel]) * error;
      }
    }
    return std::ranges::max(channel_errors) <= allowed_error(stage, pass.target.sample);
  });
}

bool keeps_bound(const ResampleStage& stage, const std::vector<HalfAxis>& axes, Splits splits) {
  // A transfer curve magnifies errors near black without limit.
  if (stage.colour && !splits.has_all()) return false;
  return has_exact_samples(stage) && keeps_bound(stage, [&](const Read& read) {
           return error_of(read, axes[read.x_axis], axes[read.y_axis], splits);
         });
}

// As a share of the largest value, which the feed's scale keeps clear of the subnormal ones.
double decoded_error_of(const Read& read, const std::vector<HalfAxis>& axes, bool are_signed,
                        int parts) {
  constexpr double kLargest = 1 << 12;
  constexpr double kFromDecoding = 0x1p-21;  // in fp32, and then splitting
  const HalfAxis& x = axes[read.x_axis];
  const HalfAxis& y = axes[read.y_axis];
  return error_of(x, y, {.parts = parts}, {kLargest, are_signed, 0x1p-11}) / kLargest +
         kFromDecoding * x.gain * y.gain;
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

std::vector<HalfAxis> round_axes(const ResampleStage& stage, const GpuProperties& gpu) {
  const bool keep_sums = !keeps_codes(stage);
  std::vector<HalfAxis> axes;
  axes.reserve(stage.axes.size());
  for (const Axis& axis : stage.axes) axes.push_back(round_axis(axis, keep_sums, gpu));
  return axes;
}

bool has_exact_samples(const ResampleStage& stage) {
  return stage.recipe.source.format->sample.depth <= kMaxSourceDepth;
}

std::optional<Precision> precision_for(const ResampleStage& stage,
                                       const std::vector<HalfAxis>& axes) {
  for (const Precision precision :
       {Precision::kHalf, Precision::kSplitDown, Precision::kSplitWeights, Precision::kSplit}) {
    if (keeps_bound(stage, axes, Splits::of(precision))) return precision;
  }
  return std::nullopt;
}

bool keeps_bound_as_stored(const RoundedStage& work, int along_terms, int parts) {
  return keeps_bound(work.stage, work.rounded, {.weights_along = along_terms > 1, .parts = parts});
}

bool keeps_bound_in_light(const RoundedStage& work, int parts) {
  constexpr double kAllowedShare = 0x1p-14;  // of the brightest light nearby
  return work.stage.recipe.output.format->sample.depth <= kMaxSourceDepth &&
         std::ranges::all_of(work.stage.passes, [&](const Pass& pass) {
           return std::ranges::all_of(reads_of(pass), [&](const Read& read) {
             return decoded_error_of(read, work.rounded, false, parts) <= kAllowedShare;
           });
         });
}

bool keeps_bound_by_alpha(const RoundedStage& work, int parts) {
  constexpr double kLargest = 128.0 / 219;  // of a centred code, as a float
  return keeps_bound(work.stage, [&](const Read& read) {
    const double of_colour = decoded_error_of(read, work.rounded, true, parts);
    const double of_alpha = decoded_error_of(read, work.rounded, false, parts);
    return kLargest * (of_colour + of_alpha) / kLeastPromisedAlpha;
  });
}

Error beyond_the_bound(const ResampleStage& stage) {
  return unsupported("the tensor cores cannot keep the error bound from ",
                     stage.recipe.source.format->name, " to ", stage.recipe.output.format->name,
                     " with this kernel and ratio");
}

const char* to_text(Precision precision) {
  constexpr const char* kNames[] = {"fp16", "fp16 with split vertical weights",
                                    "fp16 with split weights", "split fp16"};
  return kNames[static_cast<int>(precision)];
}

}  // namespace gs::cuda
