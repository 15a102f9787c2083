#pragma once

#include <cstdint>
#include <string>

#include "base/av.hpp"

namespace gpuscale::cli {

// The timecode of the frame that is `later` microseconds after `timecode`'s, counted at `new_rate`.
// Empty if it is not valid at those rates.
std::string move_timecode(const std::string& timecode, AVRational rate, int64_t later,
                          AVRational new_rate);

}  // namespace gpuscale::cli
