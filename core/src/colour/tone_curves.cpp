#include "colour/tone_curves.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "colour/curves.hpp"
#include "colour/matrix3.hpp"

namespace gs {
namespace {

constexpr double kMobiusKnee = 0.3;

// Quadratics in x, where x and the result are 1 at `held`.
ToneMap rational_curve(double knee, double peak, double held, Vector3 above, Vector3 below) {
  ToneMap tone{};
  tone.rational = {static_cast<float>(knee * held), static_cast<float>(peak * held), {}, {}};
  for (int power = 0; power < 3; ++power) {
    tone.rational.above[power] = static_cast<float>(above[power] * held / std::pow(held, power));
    tone.rational.below[power] = static_cast<float>(below[power] / std::pow(held, power));
  }
  return tone;
}

ToneMap hable(double peak, double held, double exposure) {
  constexpr double kShoulder = 0.15;
  constexpr double kLinear = 0.5;
  constexpr double kAngle = 0.1;
  constexpr double kToe = 0.2;
  constexpr double kToeAbove = 0.02;
  constexpr double kToeBelow = 0.3;
  constexpr double kOffset = kToeAbove / kToeBelow;
  const double square = kShoulder * exposure * exposure;
  const Vector3 above{0, kLinear * (kAngle - kOffset) * exposure, square * (1 - kOffset)};
  const Vector3 below{kToe * kToeBelow, kLinear * exposure, square};
  const double at_peak =
      peak * (above[1] + peak * above[2]) / (below[0] + peak * (below[1] + peak * below[2]));
  return rational_curve(0, peak, held, {0, above[1] / at_peak, above[2] / at_peak}, below);
}

// knee + t / (1 + bend * t), where t is x - knee.
ToneMap mobius(double peak, double held, double knee) {
  const double bend = 1 / (1 - knee) - 1 / (peak - knee);
  return rational_curve(knee, peak, held, {-bend * knee * knee, 1 + bend * knee, 0},
                        {1 - bend * knee, bend, 0});
}

// The polynomial through points of `function` that crowd towards 1, the first of which is 1.
template <class Function>
void interpolate(Function function, float (&terms)[kSplineTerms]) {
  double points[kSplineTerms];
  double values[kSplineTerms];
  for (int i = 0; i < kSplineTerms; ++i) {
    points[i] = 0.62 + 0.38 * std::cos(std::numbers::pi * i / (kSplineTerms - 0.5));
    values[i] = function(points[i]);
  }
  // Newton's divided differences, then multiplied out.
  for (int order = 1; order < kSplineTerms; ++order) {
    for (int i = kSplineTerms - 1; i >= order; --i)
      values[i] = (values[i] - values[i - 1]) / (points[i] - points[i - order]);
  }
  for (int order = kSplineTerms - 2; order >= 0; --order) {
    for (int i = order; i < kSplineTerms - 1; ++i) values[i] -= points[order] * values[i + 1];
  }
  std::ranges::copy(values, terms);
}

// With the knee where BT.2390 puts it, its Hermite spline is a pure cubic in PQ about the peak. A
// fit between logarithms is within 2 millionths of that, and spares each pixel a trip through PQ.
ToneMap bt2390(double peak, double held) {
  const double top = std::log2(held);
  const double end = std::log2(std::max(peak, 1 + 1e-6) * held);
  const double width = 1.5 * (pq_signal_of_log2(end) - pq_signal_of_log2(top));
  const double stops = end - log2_of_pq_light(pq_signal_of_log2(end) - width);

  ToneMap tone{};
  tone.shape = ToneShape::kLogSpline;
  tone.spline = {
      static_cast<float>(top), {}, static_cast<float>(end / stops), static_cast<float>(1 / stops)};
  interpolate(
      [&](double t) {
        const double below_peak =
            (pq_signal_of_log2(end) - pq_signal_of_log2(end - t * stops)) / width;
        return (top -
                log2_of_pq_light(pq_signal_of_log2(top) - width / 3 * std::pow(below_peak, 3))) /
               (t * t * t);
      },
      tone.spline.drop);
  return tone;
}

Eetf eetf(double peak, double knee_offset) {
  const double top = pq_signal_of_log2(std::log2(peak));
  const double white = pq_signal_of_log2(0);
  return {static_cast<float>(white - knee_offset * (top - white)), static_cast<float>(top),
          static_cast<float>(white)};
}

RationalCurve classic_rational_curve(ToneCurve curve, std::optional<double> parameter,
                                     double peak) {
  const auto line = [&](double slope) {
    return rational_curve(0, peak, 1, {0, slope, 0}, {1, 0, 0}).rational;
  };
  switch (curve) {
    case ToneCurve::kHable:
      return hable(peak, 1, 1).rational;
    case ToneCurve::kMobius:
      return mobius(peak, 1, std::min(parameter.value_or(kMobiusKnee), 0.999)).rational;
    case ToneCurve::kReinhard: {
      const double offset = std::max(1 / parameter.value_or(0.5) - 1, 0.0);
      return rational_curve(0, peak, 1, {0, 1 + offset / peak, 0}, {offset, 1, 0}).rational;
    }
    case ToneCurve::kClip:
      return line(parameter.value_or(1));
    case ToneCurve::kLinear:
      return line(parameter.value_or(1) / peak);
    default:
      return line(1);
  }
}

}  // namespace

ToneMap plan_tones(ToneCurve curve, double peak, double held) {
  switch (curve) {
    case ToneCurve::kAuto: {
      ToneMap tone{};
      tone.shape = ToneShape::kMeasured;
      return tone;
    }
    case ToneCurve::kBt2390:
      return bt2390(peak, held);
    case ToneCurve::kHable:
      return hable(peak, held, 2);
    case ToneCurve::kMobius:
      return mobius(peak, held, kMobiusKnee);
    case ToneCurve::kReinhard:
      return rational_curve(0, peak, held, {0, 1, 1 / (peak * peak)}, {1, 1, 0});
    default:
      return rational_curve(1, 1, held, {1, 0, 0}, {1, 0, 0});
  }
}

ClassicToneMap plan_classic_tones(ToneCurve curve, const ClassicTones& request, double peak) {
  peak = std::max(peak, 1.001);
  ClassicToneMap tone{};
  tone.mode = request.mode;
  tone.desaturation = static_cast<float>(request.desaturation);
  tone.peak = static_cast<float>(peak);
  if (curve == ToneCurve::kBt2390) {
    tone.shape = ClassicShape::kEetf;
    tone.eetf = eetf(peak, std::clamp(request.parameter.value_or(1), 0.5, 2.0));
  } else if (curve == ToneCurve::kGamma) {
    tone.shape = ClassicShape::kGamma;
    tone.exponent = static_cast<float>(1 / request.parameter.value_or(1.8));
  } else {
    tone.rational = classic_rational_curve(curve, request.parameter, peak);
  }
  return tone;
}

}  // namespace gs
