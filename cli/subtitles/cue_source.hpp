#pragma once

#include <deque>
#include <optional>
#include <string>

#include "read/input.hpp"
#include "subtitles/renderer.hpp"

namespace gpuscale::cli {

// Decodes the subtitles of one of the input's tracks, or of a file.
class CueSource {
 public:
  // `name` is a track's number or language, or else a path. Throws if there is no such thing. The
  // input must not have been read yet.
  CueSource(Input& input, const std::string& name, Warn warn);

  // Empty for a file.
  [[nodiscard]] std::optional<int> track() const { return track_; }

  [[nodiscard]] const AVCodecContext& decoder() const { return *decoder_; }
  [[nodiscard]] bool is_text() const { return decoder_->subtitle_header != nullptr; }

  // For the packets of that track.
  void add(Packet packet) { packets_.push_back(std::move(packet)); }

  // The next cue that may be shown by this time.
  std::optional<Cue> next(int64_t time);

 private:
  void open_decoder(const AVCodecParameters& stream, AVRational time_base);
  void read_file(const std::string& path, int64_t start);
  std::optional<Cue> decode(const AVPacket& packet);

  Warn warn_;
  std::string failure_;
  std::optional<int> track_;
  CodecContext decoder_;
  std::deque<Packet> packets_;
  std::deque<Cue> cues_;  // a file's text, which is decoded at once so that a fault shows early
};

}  // namespace gpuscale::cli
