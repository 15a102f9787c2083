// What tells a viewer how to show a still: its colours, its orientation and its pixels' shape.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "base/av.hpp"

namespace gpuscale::cli {

// An empty one is none.
void attach_profile(AVFrame& frame, std::string_view profile);

// The frame's first four channels hold CMYK. Without a usable profile it gets a standard one.
void attach_ink_profile(AVFrame& frame, std::string_view profile);

// The first three hold Lab, as ICC v4 encodes it.
void attach_lab_profile(AVFrame& frame);

// ITU-T H.273's numbers, for a still that may have a profile too. HDR's come before that.
void attach_colours(AVFrame& frame, int primaries, int transfer, std::string_view profile);

// x and y of white, red, green and blue.
using Chromaticities = std::array<double, 8>;

// As PNG's gAMA and cHRM have them. What is absent is sRGB's.
void attach_gamma(AVFrame& frame, std::optional<double> gamma,
                  std::optional<Chromaticities> primaries);

// The frame's own, or one that is made from its tags. Empty for sRGB, video's curve and HDR.
std::string profile_for(const AVFrame& frame);

// EXIF's numbers, of which 1 is upright.
void attach_orientation(AVFrame& frame, int64_t orientation);
int orientation_of(const AVFrame& frame);

// In pixels for any one length.
void attach_densities(AVFrame& frame, double across, double down);

}  // namespace gpuscale::cli
