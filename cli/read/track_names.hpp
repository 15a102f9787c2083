// How a user names a track of sound or of subtitles: by its number among those of its kind, counted
// from 1, or by its language.
#pragma once

#include <optional>
#include <string>

#include "read/stream_map.hpp"

namespace gpuscale::cli {

bool is_track_number(const std::string& name);

bool is_track_named(const StreamMap& streams, int track, const std::string& name);

// Of several, the one that a player would choose: whole subtitles before forced ones.
std::optional<int> find_track(const StreamMap& streams, AVMediaType kind, const std::string& name);

// "has no sound track fr, only 1 (en), 2 (de)"
std::string describe_lack_of(const StreamMap& streams, AVMediaType kind, const std::string& name);

}  // namespace gpuscale::cli
