#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/av.hpp"
#include "write/container.hpp"
#include "write/pending_file.hpp"

namespace gpuscale::cli {

// A stream other than the video, as it is to be written.
struct Track {
  int number;  // the input's, which its packets have as their stream_index
  Parameters parameters;
  AVRational time_base{};
  Dictionary metadata{};
  int disposition = 0;
  Packet picture{};  // cover art's only packet
};

struct Chapter {
  int64_t start;  // in microseconds
  int64_t end;
  Dictionary metadata;
};

// All that a file holds besides its frames.
struct Contents {
  Dictionary metadata;
  Dictionary video_metadata;
  std::vector<Track> tracks;
  std::vector<Chapter> chapters;
  std::optional<int> play_count;  // 0 is for ever
  AVRational frame_rate{1, 1};    // set by the time of the first frame

  // If so, the tracks must not be looked at until the last packet has been sent.
  bool may_gain_tracks = false;
};

// Writes one video stream, and the tracks beside it. Every packet must have its time_base set.
class Muxer {
 public:
  // The stream_index of the video's packets.
  static constexpr int kVideo = -1;

  // Writes the header.
  Muxer(const PendingFile& file, const Container& container, const AVCodecContext& video,
        const Contents& contents);

  void write(Packet packet);
  void finish();

  // A muxer may list a codec, and still refuse it or its parameters.
  static bool accepts(const Container& container, const Track& track);

 private:
  struct Clock {
    AVStream* stream = nullptr;
    int64_t latest_dts = AV_NOPTS_VALUE;
    int64_t next_sample = AV_NOPTS_VALUE;
  };

  void add_video(const Container& container, const AVCodecContext& video, const Contents& contents);
  void add_chapters(const std::vector<Chapter>& chapters);
  void set_options(const Container& container, const Contents& contents);

  std::string failure_;
  Owned<AVFormatContext, avformat_free_context> context_;
  int64_t longest_step_;         // between two packets of a stream, in its ticks
  std::map<int, Clock> clocks_;  // by the packets' stream_index
};

}  // namespace gpuscale::cli
