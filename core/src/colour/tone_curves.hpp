#pragma once

#include "colour/tone_map.hpp"

namespace gs {

enum class ToneCurve { kAuto, kBt2390, kHable, kMobius, kReinhard, kClip };

// Only the shape and its curve. `held` is the output's brightest light, and `peak` the source's
// over that.
ToneMap plan_tones(ToneCurve curve, double peak, double held);

}  // namespace gs
