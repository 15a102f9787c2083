// The tags that an output takes from its input.
#pragma once

#include <string>

#include "base/av.hpp"

namespace gpuscale::cli {

// kSafe keeps only what is known to tell nothing of where, or with which device, it was recorded.
enum class Metadata { kSafe, kAll, kNone };

// Those that the choice keeps, and never those that describe how the input was coded. What a player
// needs, such as a track's language, is kept with any choice.
Dictionary portable_tags(const AVDictionary* tags, Metadata choice);

// A tag that is there already stays.
void add_tag(Dictionary& tags, const char* name, const std::string& value);

// Empty if there is none.
std::string take_tag(Dictionary& tags, const char* name);

}  // namespace gpuscale::cli
