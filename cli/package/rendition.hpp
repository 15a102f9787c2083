#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/av.hpp"
#include "base/language.hpp"

namespace gpuscale::cli {

// Times are in the rendition's time base.
struct Segment {
  int64_t start = 0;
  int64_t duration = 0;
  int64_t bytes = 0;
};

// One rung or track of a package, as it has been written. Subtitles are one file, with no segment.
struct Rendition {
  std::string name;  // with which its files' names start
  Parameters parameters{};
  std::string codec{};  // as in RFC 6381
  AVRational time_base{};
  AVRational frame_rate{};
  Language language{};
  std::string title{};
  int disposition = 0;
  std::vector<Segment> segments{};

  [[nodiscard]] std::string init_file() const { return name + "-init.mp4"; }
  [[nodiscard]] std::string text_file() const { return name + ".vtt"; }
  [[nodiscard]] std::string playlist_file() const { return name + ".m3u8"; }

  // They are numbered from 1.
  [[nodiscard]] std::string segment_file(const std::string& number) const {
    return name + '-' + number + ".m4s";
  }

  [[nodiscard]] double seconds(int64_t time) const { return time * av_q2d(time_base); }
  [[nodiscard]] double longest_segment() const;

  // In bits a second, as RFC 8216 defines them.
  [[nodiscard]] int64_t peak_rate() const;
  [[nodiscard]] int64_t average_rate() const;
};

// All that a manifest lists.
struct Presentation {
  std::string folder;  // of the renditions' files, as a relative URL
  std::vector<const Rendition*> videos{};
  std::vector<const Rendition*> sounds{};
  std::vector<const Rendition*> subtitles{};

  [[nodiscard]] double seconds() const;
};

}  // namespace gpuscale::cli
