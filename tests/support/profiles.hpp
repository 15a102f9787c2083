// ICC profiles of each kind, and what lcms2 makes of colours in them.
#pragma once

#include <string>

#include "support/picture.hpp"

namespace gpuscale::test {

// Three curves and a matrix.
std::string srgb_profile();
std::string adobe_rgb_profile();
std::string pro_photo_profile();

// A table, as a scanner has, which no matrix could replace.
std::string scanner_profile();

std::string grey_profile(double exponent);
std::string lab_profile();
std::string cmyk_profile();

// In rgb24. The source's channels are the profile's, in their order; any others are left out.
Picture in_srgb_by_lcms(const Picture& source, const std::string& profile);

}  // namespace gpuscale::test
