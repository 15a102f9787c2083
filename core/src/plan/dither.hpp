#pragma once

#include <span>

#include "plan/options.hpp"

namespace gs {

// kDitherSide rows of kDitherSide offsets, spread evenly between -0.5 and 0.5; empty for kNone.
std::span<const float> dither_pattern(Dither dither);

}  // namespace gs
