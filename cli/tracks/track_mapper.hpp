#pragma once

#include <map>
#include <memory>
#include <string>

#include "read/input.hpp"
#include "tracks/track_converter.hpp"
#include "write/muxer.hpp"

namespace gpuscale::cli {

// Brings all but the video from an input to a container: copied where that can hold it, else
// converted, else left out with a warning.
class TrackMapper {
 public:
  // The input must not have been read yet.
  TrackMapper(const Input& input, const Container& container, Warn warn);

  [[nodiscard]] const Contents& contents() const { return contents_; }

  // One line for each track.
  [[nodiscard]] const std::string& text() const { return text_; }

  // `sink` gets packets for Muxer::write_track().
  void carry(Packet packet, const TrackConverter::Sink& sink);
  void finish(const TrackConverter::Sink& sink);

 private:
  struct Route {
    int track;
    std::unique_ptr<TrackConverter> converter;
  };

  void add_stream(const AVStream& stream, const Container& container);
  void convert(const Route& route, const AVPacket* packet, const TrackConverter::Sink& sink);

  Warn warn_;
  Contents contents_;
  std::map<int, Route> routes_;  // by the input's stream
  std::string text_;
};

}  // namespace gpuscale::cli
