#pragma once

#include <optional>

#include "colour/classic_tones.hpp"
#include "colour/tone_map.hpp"

namespace gs {

// Those from kLinear on have only a classic form.
enum class ToneCurve { kAuto, kBt2390, kHable, kMobius, kReinhard, kClip, kLinear, kGamma, kNone };

// Asks for a curve in FFmpeg's form.
struct ClassicTones {
  ToneMode mode = ToneMode::kIntensity;
  std::optional<double> parameter;
  double desaturation = 0;

  bool operator==(const ClassicTones&) const = default;
};

// Only the shape and its curve. `held` is the output's brightest light, and `peak` the source's
// over that.
ToneMap plan_tones(ToneCurve curve, double peak, double held);

// All but the working channels, for an SDR output.
ClassicToneMap plan_classic_tones(ToneCurve curve, const ClassicTones& request, double peak);

}  // namespace gs
