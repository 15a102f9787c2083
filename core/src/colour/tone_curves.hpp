#pragma once

#include "colour/operations.hpp"

namespace gs {

enum class ToneCurve { kBt2390, kHable, kMobius, kReinhard, kClip };

// `held` is the output's brightest light, and `peak` the source's over that.
ToneMap plan_tones(ToneCurve curve, double peak, double held);

}  // namespace gs
