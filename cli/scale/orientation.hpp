// What becomes of a frame's display matrix: the plan applies it, or it stays as metadata.
#pragma once

#include "base/av.hpp"
#include "base/options.hpp"

namespace gpuscale::cli {

// The display matrix as EXIF's orientation. 0 if there is none, or if the core cannot apply it.
int applicable_orientation(const Options& options, const AVFrame& frame);

bool is_shown_turned(const AVFrame& frame);  // or mirrored
bool is_shown_sideways(const AVFrame& frame);

// For a display matrix that stays. `rotate` and `flip` refer to the picture as it is shown, and
// this restates them for the picture as it is stored.
Options with_stored_turns(Options options, const AVFrame& frame);

}  // namespace gpuscale::cli
