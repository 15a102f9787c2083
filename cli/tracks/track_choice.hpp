#pragma once

#include <optional>

#include "read/input.hpp"
#include "tracks/track_settings.hpp"

namespace gpuscale::cli {

// Whether the user wants the track carried. Subtitles that are burnt in are not, unless they are
// named.
bool is_chosen(const Input& input, int track, const TrackSettings& settings,
               std::optional<int> burnt);

// Once all tracks are known. Throws for a number that no track has, and if the film would be silent
// for want of a language. Warns of any other language that is missing.
void check_choices(const Input& input, const TrackSettings& settings, const Warn& warn);

}  // namespace gpuscale::cli
