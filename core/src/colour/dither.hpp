#pragma once

#include <span>

namespace gs {

constexpr int kDitherSide = 64;

enum class Dither { kNone, kOrdered, kBlue };

// kDitherSide rows of kDitherSide offsets, spread evenly between -0.5 and 0.5; empty for kNone.
std::span<const float> dither_pattern(Dither dither);

}  // namespace gs
