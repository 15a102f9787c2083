// Works out the constants of light.hpp.
#pragma once

#include <optional>

#include "plan/light.hpp"
#include "plan/options.hpp"

namespace gs {

// Whether two sets of settled tags differ in primaries or transfer.
bool changes_light(const ColourTags& from, const ColourTags& to);

// The brightest light that the picture is taken to have.
double peak_nits_of(const Image& source);

// Empty if both pictures encode the same light in the same way. Throws for a tag that it cannot
// convert.
std::optional<Light> plan_light(const Image& source, const Image& output, ToneCurve curve);

// Gives an SDR colour the signal that shows it in a PQ or HLG picture. Any other leaves it alone.
void encode_sdr_colour(const Image& output, std::array<float, 3>& rgb);

}  // namespace gs
