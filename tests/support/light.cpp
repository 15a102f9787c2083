#include "support/light.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "support/transfer.hpp"

namespace gpuscale::test {
namespace {

bool is_linear_float(const Colour& colour) {
  return colour.transfer == GPUSCALE_TRANSFER_LINEAR && colour.format->is_float();
}

double source_peak_nits(const Colour& colour, double tagged, double option) {
  const auto option_or = [&](double absent) { return option > 0 ? option : absent; };
  if (colour.transfer == GPUSCALE_TRANSFER_PQ) return option_or(tagged > 0 ? tagged : 1000);
  if (colour.transfer == GPUSCALE_TRANSFER_HLG) return option_or(1000);
  return is_linear_float(colour) ? option_or(tagged > 0 ? tagged : kWhiteNits) : kWhiteNits;
}

double ceiling_nits(const Colour& colour) {
  if (colour.transfer == GPUSCALE_TRANSFER_PQ) return 10000;
  if (colour.transfer == GPUSCALE_TRANSFER_HLG) return 1000;
  return is_linear_float(colour) ? HUGE_VAL : kWhiteNits;
}

// The EETF of ITU-R BT.2390, with both blacks at 0.
double eetf(double nits, double source_peak, double output_peak) {
  const double black = pq_signal(0);
  const double span = pq_signal(source_peak) - black;
  const double e1 = (pq_signal(nits) - black) / span;
  const double max_lum = (pq_signal(output_peak) - black) / span;
  const double knee = 1.5 * max_lum - 0.5;
  if (e1 < knee) return nits;
  const double t = (e1 - knee) / (1 - knee);
  const double t2 = t * t;
  const double t3 = t2 * t;
  const double e2 =
      (2 * t3 - 3 * t2 + 1) * knee + (t3 - 2 * t2 + t) * (1 - knee) + (3 * t2 - 2 * t3) * max_lum;
  return pq_nits(e2 * span + black);
}

double filmic(double x) {
  constexpr double kShoulder = 0.15;
  constexpr double kLinear = 0.50;
  constexpr double kAngle = 0.10;
  constexpr double kToe = 0.20;
  constexpr double kToeNumerator = 0.02;
  constexpr double kToeDenominator = 0.30;
  return (x * (kShoulder * x + kAngle * kLinear) + kToe * kToeNumerator) /
             (x * (kShoulder * x + kLinear) + kToe * kToeDenominator) -
         kToeNumerator / kToeDenominator;
}

double mobius(double x, double peak) {
  constexpr double kKnee = 0.3;
  if (x <= kKnee) return x;
  const double bend = 1 / (1 - kKnee) - 1 / (peak - kKnee);
  return kKnee + (x - kKnee) / (1 + bend * (x - kKnee));
}

}  // namespace

LightChange::LightChange(const Colour& from, const Colour& to, double tagged_peak_nits,
                         const Settings& settings)
    : curve_(settings.text("tonemap", "bt2390")),
      ceiling_(ceiling_nits(to) / kWhiteNits),
      peak_(source_peak_nits(from, tagged_peak_nits, settings.number("peak")) / ceiling_nits(to)),
      maps_tones_(peak_ > 1 && !to.has_light_of(from)),
      changes_primaries_(!same_primaries(from.primaries, to.primaries)),
      conversion_(primaries_conversion(from.primaries, to.primaries)),
      luminance_weights_(luminance_weights(to.primaries)) {}

double LightChange::tone_mapped(double light) const {
  if (!maps_tones_) return changes_primaries_ ? std::min(light, ceiling_) : light;
  const double x = std::min(light / ceiling_, peak_);
  const double nits = ceiling_ * kWhiteNits;
  if (curve_ == "bt2390") return eetf(x * nits, peak_ * nits, nits) / kWhiteNits;
  if (curve_ == "hable") return ceiling_ * filmic(2 * x) / filmic(2 * peak_);
  if (curve_ == "mobius") return ceiling_ * mobius(x, peak_);
  if (curve_ == "reinhard") return ceiling_ * x * (1 + x / (peak_ * peak_)) / (1 + x);
  if (curve_ == "clip") return ceiling_ * std::min(x, 1.0);
  throw std::invalid_argument("the tests know no curve " + curve_);
}

Triple LightChange::into_gamut(const Triple& light) const {
  const double grey = dot(luminance_weights_, light);
  if (grey <= 0) return {};
  double kept = 1;
  for (const double value : light) {
    if (value < 0) kept = std::min(kept, grey / (grey - value));
  }
  return {std::lerp(grey, light[0], kept), std::lerp(grey, light[1], kept),
          std::lerp(grey, light[2], kept)};
}

Triple LightChange::operator()(Triple light) const {
  if (changes_primaries_) light = into_gamut(times(conversion_, light));
  const double largest = std::ranges::max(light);
  return largest > 0 ? scaled(light, tone_mapped(largest) / largest) : light;
}

}  // namespace gpuscale::test
