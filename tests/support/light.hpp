// From the source's display light to the output's: primaries, gamut and tone curve.
#pragma once

#include <string>
#include <vector>

#include "support/colour.hpp"
#include "support/settings.hpp"

namespace gpuscale::test {

class LightChange {
 public:
  LightChange(const Colour& from, const Colour& to, double tagged_peak_nits,
              const Settings& settings, const std::vector<Triple>& measured);

  Triple operator()(Triple light) const;

  // What becomes of the largest of R, G and B before the primaries change.
  double tone_mapped(double light) const;

 private:
  void measure(const std::vector<Triple>& pixels, double given_peak_nits);
  Triple into_gamut(const Triple& light) const;
  Triple whitened(const Triple& shares, double largest) const;

  std::string curve_;
  double ceiling_;  // the most light that the output holds
  double peak_;     // the source's, over the ceiling
  bool maps_tones_;
  bool changes_primaries_;
  bool may_be_negative_;
  Matrix conversion_;
  Triple luminance_weights_;
  double exposure_ = 0;  // of auto, in stops
  double white_ = 0;
};

}  // namespace gpuscale::test
