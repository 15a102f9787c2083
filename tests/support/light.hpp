// From the source's display light to the output's: primaries, gamut and tone curve.
#pragma once

#include <string>

#include "support/colour.hpp"
#include "support/settings.hpp"

namespace gpuscale::test {

class LightChange {
 public:
  LightChange(const Colour& from, const Colour& to, double tagged_peak_nits,
              const Settings& settings);

  Triple operator()(Triple light) const;

  // What becomes of the largest of R, G and B before the primaries change.
  double tone_mapped(double light) const;

 private:
  Triple into_gamut(const Triple& light) const;

  std::string curve_;
  double ceiling_;  // the most light that the output holds
  double peak_;     // the source's, over the ceiling
  bool maps_tones_;
  bool changes_primaries_;
  Matrix conversion_;
  Triple luminance_weights_;
};

}  // namespace gpuscale::test
