#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/av.hpp"
#include "write/container.hpp"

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

// Where a film's packets go. Every packet must have its time_base set.
class PacketWriter {
 public:
  PacketWriter() = default;
  PacketWriter(const PacketWriter&) = delete;
  PacketWriter& operator=(const PacketWriter&) = delete;
  virtual ~PacketWriter() = default;

  virtual void write(Packet packet) = 0;
  virtual void finish() = 0;
};

using OpenPacketWriter = std::function<std::unique_ptr<PacketWriter>(const AVCodecContext& video)>;

// Writes one video stream, and the tracks beside it.
class Muxer final : public PacketWriter {
 public:
  // The stream_index of the video's packets.
  static constexpr int kVideo = -1;

  struct Output {
    AVIOContext* io;
    std::string failure;                           // how a message about it starts
    std::string url{};                             // if it can be read back
    std::map<std::string, std::string> options{};  // for FFmpeg's muxer
  };

  // What has been written of one stream, in its time base.
  struct Clock {
    AVStream* stream = nullptr;
    int64_t latest_dts = AV_NOPTS_VALUE;
    int64_t latest_pts = AV_NOPTS_VALUE;
    int64_t end = AV_NOPTS_VALUE;
    int64_t next_sample = AV_NOPTS_VALUE;
  };

  // Writes the header. `video` may be null.
  Muxer(const Output& output, const Container& container, const AVCodecContext* video,
        const Contents& contents);

  void write(Packet packet) override;
  void finish() override;

  // Writes what the muxer holds as a fragment. What follows goes to `next`.
  void cut(AVIOContext* next);

  [[nodiscard]] const Clock& clock(int stream_index) const { return clocks_.at(stream_index); }

  // A muxer may list a codec, and still refuse it or its parameters.
  static bool accepts(const Container& container, const Track& track);

 private:
  void add_video(const Container& container, const AVCodecContext& video, const Contents& contents);
  void add_chapters(const std::vector<Chapter>& chapters);
  void set_options(const Output& output, const Container& container, const Contents& contents);

  std::string failure_;
  Owned<AVFormatContext, avformat_free_context> context_;
  int64_t longest_step_;         // between two packets of a stream, in its ticks
  std::map<int, Clock> clocks_;  // by the packets' stream_index
};

}  // namespace gpuscale::cli
