#include "cuda/tensor_precision.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "cuda/half.hpp"
#include "cuda/kernels/tensor_params.hpp"

namespace gs::cuda {
namespace {

// fp16 holds every centred code up to this depth exactly.
constexpr int kMaxSourceDepth = 10;

// The worst output of an axis, for a source within -1 to 1.
struct AxisBounds {
  double gain = 0;         // the largest result
  double half_error = 0;   // from rounding the weights to fp16
  double split_error = 0;  // from rounding them to a sum of two
  double sum_error = 0;    // from the tensor cores' additions
  bool copies = true;      // every result is a source sample
};

AxisBounds bounds_of(const Axis& axis) {
  AxisBounds bounds;
  for (int output = 0; output < axis.length(); ++output) {
    double gain = 0;
    double half_error = 0;
    double split_error = 0;
    for (const float weight : axis.weights_of(output)) {
      const float lost = weight - round_to_half(weight);
      gain += std::abs(weight);
      half_error += std::abs(lost);
      split_error += std::abs(lost - round_to_half(lost));
      bounds.copies &= weight == 0 || weight == 1;
    }
    bounds.gain = std::max(bounds.gain, gain);
    bounds.half_error = std::max(bounds.half_error, half_error);
    bounds.split_error = std::max(bounds.split_error, split_error);
  }
  // Each addend is cut, not rounded, at 2^-23 of the largest at worst. A tap makes up to three, and
  // each instruction adds the running sum.
  const int instructions = 3 * (axis.taps / kGroup + 2);
  bounds.sum_error = bounds.copies ? 0 : (3 * axis.taps + instructions) * 0x1p-23 * bounds.gain;
  return bounds;
}

// In source codes.
double error_of(const Read& read, const AxisBounds& x, const AxisBounds& y, Precision precision) {
  const double largest = read.shape.sample.centre();
  double along =
      largest * (x.sum_error + (precision == Precision::kSplit ? x.split_error : x.half_error));
  if (!x.copies) {
    const double rounding = half_spacing(static_cast<float>(largest * x.gain + along)) / 2;
    along += precision == Precision::kSplit ? rounding * 0x1p-11 : rounding;
  }
  // The product of the two lost parts is left out.
  const double split_error = y.split_error + y.half_error * 0x1p-11;
  const double down = y.sum_error + (precision == Precision::kHalf ? y.half_error : split_error);
  return along * y.gain + (largest * x.gain + along) * down;
}

// Rounding the result takes half a code of the 0.75 that 8 bits allow, and of the 1 for more bits.
double allowed_error(const SampleFormat& output) {
  constexpr double kForFp32 = 0.002;
  return ((output.depth <= 8 ? 0.25 : 0.5) - kForFp32) / output.max_code();
}

bool keeps_bound(const Pass& pass, const std::vector<AxisBounds>& axes, Precision precision) {
  double lane_errors[kLanes] = {};
  for (const Read& read : reads_of(pass)) {
    if (read.shape.sample.depth > kMaxSourceDepth) return false;
    const double error = error_of(read, axes[read.x_axis], axes[read.y_axis], precision);
    for (const auto& mix : read.mix) {
      for (int lane = 0; lane < kLanes; ++lane) lane_errors[lane] += std::abs(mix[lane]) * error;
    }
  }
  const double* lane_error = lane_errors;
  for (const Write& write : writes_of(pass)) {
    for (int channel = 0; channel < write.shape.channels; ++channel) {
      if (*lane_error++ > allowed_error(write.shape.sample)) return false;
    }
  }
  return true;
}

}  // namespace

std::optional<Precision> precision_for(const Plan& plan) {
  std::vector<AxisBounds> axes(plan.axes.size());
  std::ranges::transform(plan.axes, axes.begin(), bounds_of);
  for (const Precision precision : {Precision::kHalf, Precision::kSplitDown, Precision::kSplit}) {
    const auto is_kept = [&](const Pass& pass) { return keeps_bound(pass, axes, precision); };
    if (std::ranges::all_of(plan.passes, is_kept)) return precision;
  }
  return std::nullopt;
}

const char* to_text(Precision precision) {
  if (precision == Precision::kHalf) return "fp16";
  return precision == Precision::kSplitDown ? "fp16, split vertical weights" : "split fp16";
}

}  // namespace gs::cuda
