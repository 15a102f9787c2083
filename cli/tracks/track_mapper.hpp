#pragma once

#include <map>
#include <memory>
#include <string>

#include "base/metadata.hpp"
#include "read/input.hpp"
#include "tracks/adts_keeper.hpp"
#include "tracks/gap_filler.hpp"
#include "tracks/track_converter.hpp"
#include "write/muxer.hpp"

namespace gpuscale::cli {

// Brings all but the video from an input to a container: copied where that can hold it, else
// converted, else left out with a warning.
class TrackMapper {
 public:
  // The input must not have been read yet. What is referred to must outlive the mapper. `burnt` is
  // the track that is drawn on the frames.
  TrackMapper(const Input& input, const Container& container, const TrackSettings& settings,
              std::optional<int> burnt, Metadata metadata, Warn warn);

  [[nodiscard]] const Contents& contents() const { return contents_; }

  // One line for each track.
  [[nodiscard]] const std::string& text() const { return text_; }

  // For outputs that no longer have the source's views side by side.
  void forget_stereo_layout();

  // Before the first frame is sent. `time` is that frame's, in microseconds.
  void start_video(AVRational frame_rate, int64_t time);

  // `sink` gets packets for Muxer::write().
  void carry(Packet packet, const TrackConverter::Sink& sink);
  void finish(const TrackConverter::Sink& sink);

 private:
  enum class State { kUnknownYet, kCarried, kLeftOut };

  struct Route {
    State state = State::kUnknownYet;
    std::unique_ptr<TrackConverter> converter;
    std::optional<AdtsKeeper> adts;
    std::optional<GapFiller> gaps;
    int undecodable_packets = 0;
    bool has_begun = false;
    bool has_withheld = false;

    void send(Packet packet, const TrackConverter::Sink& sink) {
      gaps ? gaps->add(std::move(packet), sink) : sink(std::move(packet));
    }
  };

  void add_route(int number);
  void learn_from(const AVPacket& packet, Route& route);
  void add_track(int number, Parameters parameters, Route& route);
  void leave_out(int number, Route& route, const std::string& reason);
  void begin(const AVPacket& first, Route& route);
  bool withholds_position(const AVPacket& packet, Route& route);
  void pass_time(int64_t time, const TrackConverter::Sink& sink);
  [[nodiscard]] bool stays_hidden(const AVPacket& packet) const;
  void convert(int number, const AVPacket* packet, const TrackConverter::Sink& sink);
  void run_converter(int number, const TrackConverter::Sink& sink,
                     const std::function<void(const TrackConverter::Sink&)>& step);

  const Input& input_;
  const Container& container_;
  const TrackSettings& settings_;
  std::optional<int> burnt_;
  Metadata metadata_;
  Warn warn_;
  bool takes_tracks_;
  Contents contents_;
  std::string timecode_;
  std::map<int, Route> routes_;  // by the track's number
  std::string text_;
};

}  // namespace gpuscale::cli
