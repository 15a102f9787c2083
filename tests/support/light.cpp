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

// The mean level from the brightest hundredth down to a share of the picture, by a histogram.
double mean_of_ranks(const std::vector<double>& levels, double last_share) {
  constexpr double kLowest = -10;
  constexpr double kStep = 1.0 / 32;
  constexpr int kBins = 512;
  std::vector<double> weights(kBins);
  for (const double level : levels) {
    const double place = std::clamp((level - kLowest) / kStep, 0.0, kBins - 1.5);
    const auto bin = static_cast<size_t>(place);
    weights[bin] += 1 - std::fmod(place, 1);
    weights[bin + 1] += std::fmod(place, 1);
  }
  const auto count = static_cast<double>(levels.size());
  const double total = std::max(count - weights[0], count / 2);
  double sum = 0;
  double rank = 0;
  for (int bin = kBins - 1; bin >= 0; --bin) {
    const double first = std::clamp(rank, 0.01, last_share);
    rank += weights[bin] / total;
    sum += (std::clamp(rank, 0.01, last_share) - first) * (kLowest + bin * kStep);
  }
  return sum / (last_share - 0.01);
}

}  // namespace

LightChange::LightChange(const Colour& from, const Colour& to, double tagged_peak_nits,
                         const Settings& settings, const std::vector<Triple>& measured)
    : curve_(settings.text("tonemap", "auto")),
      ceiling_(ceiling_nits(to) / kWhiteNits),
      peak_(source_peak_nits(from, tagged_peak_nits, settings.number("peak")) / ceiling_nits(to)),
      maps_tones_((peak_ > 1 ||
                   (ceiling_ == 1 && ceiling_nits(from) > kWhiteNits && !is_linear_float(from))) &&
                  !to.has_light_of(from)),
      changes_primaries_(!same_primaries(from.primaries, to.primaries)),
      may_be_negative_(changes_primaries_ || from.has_nonlinear_matrix() || from.dolby_vision != 0),
      conversion_(primaries_conversion(from.primaries, to.primaries)),
      luminance_weights_(luminance_weights(to.primaries)) {
  const double given = settings.number("peak");
  if (curve_ == "auto" && maps_tones_ && ceiling_ == 1 && (given == 0 || given > kWhiteNits)) {
    measure(measured, given);
  } else if (peak_ <= 1) {
    curve_ = "clip";
    peak_ = 1;
  } else if (curve_ == "auto") {
    curve_ = "bt2390";
  }
}

void LightChange::measure(const std::vector<Triple>& pixels, double given_peak_nits) {
  std::vector<double> levels;
  levels.reserve(pixels.size());
  for (const Triple& light : pixels)
    levels.push_back(std::log2(std::max(std::ranges::max(times(conversion_, light)), 1e-9)));
  const double peak =
      given_peak_nits > 0 ? std::log2(given_peak_nits / kWhiteNits) : mean_of_ranks(levels, 0.1);
  white_ = given_peak_nits > 0 ? peak : std::max(peak + 1.75, 3.5);
  exposure_ = std::min(0.0, std::max({-0.45 * (mean_of_ranks(levels, 0.5) + 2.5),
                                      -0.8 * (peak + 0.8), -0.75 * white_}));
}

double LightChange::tone_mapped(double light) const {
  if (!maps_tones_) return changes_primaries_ ? std::min(light, ceiling_) : light;
  if (curve_ == "auto") {
    const double level = std::log2(light) + exposure_;
    const double top = white_ + exposure_;
    const double knee = -top / 2;
    return std::exp2(level < knee ? level
                                  : knee * std::pow(std::max(top - level, 0.0) / (top - knee), 3));
  }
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

Triple LightChange::whitened(const Triple& shares, double largest) const {
  const double stops = std::log2(largest / ceiling_) + exposure_;
  const double white = 0.65 * std::pow(std::clamp((stops + 0.6) / 2.9, 0.0, 1.0), 3);
  Triple mixed = shares;
  for (double& share : mixed) share = std::lerp(share, 1.0, white);
  auto& [red, green, blue] = mixed;
  green += white * std::clamp(0.3 * (red - green) + 0.45 * (blue - green), 0.0, 1.0);

  constexpr double kToe = 0.012;
  const bool narrows = std::ranges::any_of(
      conversion_, [](const Triple& row) { return std::ranges::min(row) < -kToe; });
  for (double& share : mixed)
    share = narrows && share < kToe ? kToe * std::exp(share / kToe - 1) : std::max(share, 0.0);
  return mixed;
}

Triple LightChange::operator()(Triple light) const {
  if (changes_primaries_) light = times(conversion_, light);
  if (may_be_negative_ && !maps_tones_) light = into_gamut(light);
  const double largest = std::ranges::max(light);
  if (largest <= 0) return {};
  const Triple shares = scaled(light, 1 / largest);
  return scaled(maps_tones_ ? whitened(shares, largest) : shares, tone_mapped(largest));
}

}  // namespace gpuscale::test
