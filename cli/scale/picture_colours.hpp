// Makes a picture look the same in a colour-managed viewer as its source does.
#pragma once

#include "base/av.hpp"
#include "base/options.hpp"
#include "write/container.hpp"

namespace gpuscale::cli {

// Asks for sRGB where the type cannot hold the description of the source's colours. Returns whether
// the output is to be tagged as sRGB though it has a video's codes.
bool suit_viewers(Options& options, const Container& container, const gpuscale_image& source);

}  // namespace gpuscale::cli
