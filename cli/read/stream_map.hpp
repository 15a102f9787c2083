#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/av.hpp"

namespace gpuscale::cli {

// A copy of what the demuxer said of a stream, which threads may read while another demuxes.
struct SourceTrack {
  int stream;  // the demuxer's index, for messages
  Parameters parameters;
  AVRational time_base;
  Dictionary metadata;
  int disposition;
  Packet cover;  // null unless it is one
};

// Gives the streams of one programme their tracks. A broadcast adds streams at any time, and moves
// a track from one stream to another; so a track keeps its number, whatever becomes of its PID.
class StreamMap {
 public:
  // For a file that has just been opened: probing reads ahead, and may see the programmes change.
  explicit StreamMap(AVFormatContext& file);

  // Once it has been probed. Chooses the programme unless one is `wanted`, and its video. Throws
  // if there is none; `name` is the file's.
  void choose(std::optional<int> wanted, const std::string& name);

  [[nodiscard]] int video() const { return video_; }

  // Empty unless it had to choose among several programmes.
  [[nodiscard]] const std::string& choice() const { return choice_; }

  // For any thread.
  [[nodiscard]] int track_count() const;
  [[nodiscard]] const SourceTrack& track(int number) const;

  // The stream that now has the track.
  [[nodiscard]] AVStream& stream_of(int track) const {
    return *file_.streams[feeds_[track].stream];
  }

  // Empty for a packet of another programme, or one that comes after its stream was replaced.
  std::optional<int> track_of(const AVPacket& packet);

 private:
  struct Feed {
    int stream;
    int64_t since = -1;  // a position in the file
  };

  [[nodiscard]] std::set<int> listed_in(int programme) const;
  [[nodiscard]] bool is_listed(int stream) const;
  [[nodiscard]] int best_video() const;
  void choose_programme(std::optional<int> wanted, const std::string& name);
  bool is_left_over(const AVPacket& packet, const AVStream& stream);
  bool belongs(int stream);
  [[nodiscard]] std::optional<int> track_left_for(const AVStream& stream) const;
  int add_track(const AVStream& stream);

  AVFormatContext& file_;
  std::map<int, std::set<int>> first_programmes_;  // their streams
  std::optional<int> programme_;
  bool may_change_programme_ = true;
  std::string choice_;
  int video_ = -1;

  std::map<std::pair<int, AVCodecID>, int> known_;  // tracks, by a stream and its codec
  std::vector<Feed> feeds_;                         // by track
  std::map<int, int64_t> video_streams_;            // and the position of a last frame, or -1
  mutable std::mutex mutex_;
  std::deque<SourceTrack> tracks_;
};

}  // namespace gpuscale::cli
