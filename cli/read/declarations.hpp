// What files say of themselves at their two ends, and libavformat does not pass on. `type` is the
// name of a demuxer.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gpuscale::cli {

struct FileEnds {
  std::string head;
  std::string tail;
  int64_t size = 0;
};

// What shows that the file should be longer, or that it was never filled to its end. Empty if
// nothing does.
std::string find_shortfall(std::string_view type, const FileEnds& file);

// Whether the end would show a cut, if the last frames were damaged too. Whole files may end so.
bool has_odd_end(std::string_view type, std::string_view tail);

// How often an animation is played, where 0 is for ever. Empty for other types.
std::optional<int> find_play_count(std::string_view type, std::string_view head);

}  // namespace gpuscale::cli
