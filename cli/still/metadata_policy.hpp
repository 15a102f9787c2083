// Which of a picture's tags go into its output. They are named by Exiv2's keys.
#pragma once

#include <string_view>

namespace gpuscale::cli {

// Known to tell nothing of where, or with which very device, the picture was taken.
bool is_harmless(std::string_view key);

// Describes the source's pixels or its file, as a thumbnail, a size or a gain map does.
bool is_stale(std::string_view key);

// Tells a viewer of a panorama how to show it.
bool is_projection(std::string_view key);

// Tells a viewer of a camera's Adobe RGB, where there is no profile.
bool is_colour_hint(std::string_view key);

}  // namespace gpuscale::cli
