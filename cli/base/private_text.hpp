// Finds what cameras write into free text: where they are, and which they are.
#pragma once

#include <string_view>

namespace gpuscale::cli {

// For a tag or an attached file: any position, or a serial number.
bool looks_private(std::string_view text);

// For a subtitle, whose dialogue may well name a number or a latitude: only a position as exact as
// a receiver gives it. ASS's tags and drawings do not count.
bool cue_tells_position(std::string_view cue);

}  // namespace gpuscale::cli
