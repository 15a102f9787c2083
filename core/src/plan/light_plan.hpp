// Works out the constants of light.hpp.
#pragma once

#include "plan/light.hpp"
#include "plan/options.hpp"

namespace gs {

// Whether two sets of settled tags differ in primaries or transfer.
bool changes_light(const ColourTags& from, const ColourTags& to);

// The brightest light that the picture is taken to have.
double peak_nits_of(const Image& source);

bool is_tone_mapped(const Image& source, const Image& output);

// Throws for a tag that it cannot convert.
Light plan_light(const Image& source, const Image& output, ToneCurve curve);

// Gives an SDR colour the signal that shows it in a PQ or HLG picture. Any other leaves it alone.
void encode_sdr_colour(const Image& output, std::array<float, 3>& rgb);

}  // namespace gs
