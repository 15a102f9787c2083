#pragma once

#include "plan/light.hpp"
#include "plan/options.hpp"

namespace gs {

// `held` is the output's brightest light, and `peak` the source's over that.
ToneMap plan_tones(ToneCurve curve, double peak, double held);

}  // namespace gs
