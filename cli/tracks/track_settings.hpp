// What the user asks of the tracks besides the video.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/av.hpp"

namespace gpuscale::cli {

// Numbers and languages. Without a value, it takes all.
using TrackChoice = std::optional<std::vector<std::string>>;

struct SoundSettings {
  const AVCodec* encoder = nullptr;  // null leaves it to the output's type
  int most_channels = 0;             // 1, 2 or 6; 0 keeps all
  int64_t bitrate = 0;               // 0 goes by the channels
};

struct TrackSettings {
  TrackChoice sounds;
  TrackChoice subtitles;
  SoundSettings sound;
  std::string burnt;  // a track of subtitles, or their file
};

}  // namespace gpuscale::cli
