// MP4 shows one subtitle at a time. This cuts those that overlap into stretches of time, each with
// all that is on the screen during it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gpuscale::cli {

struct TextCue {
  int64_t start = 0;
  int64_t end = 0;
  std::vector<std::string> events{};  // in ASS, as FFmpeg's decoders give them
};

class OverlapSplitter {
 public:
  void add(TextCue cue);

  // The next stretch, if it is settled once no cue can start before `time`.
  std::optional<TextCue> take_before(int64_t time);

 private:
  std::vector<TextCue> cues_;
  int64_t done_ = INT64_MIN;
};

}  // namespace gpuscale::cli
