#pragma once

#include <deque>
#include <filesystem>
#include <gpuscale/gpuscale.hpp>
#include <memory>
#include <optional>
#include <string>

#include "base/av.hpp"
#include "base/damage_log.hpp"
#include "base/options.hpp"
#include "read/demuxer.hpp"
#include "read/lead_in.hpp"
#include "read/tag_completer.hpp"
#include "read/timeline.hpp"

namespace gpuscale::cli {

// A copy of what the header says, which threads may read while another demuxes.
struct VideoStream {
  int index = 0;  // of its track
  Parameters parameters;
  AVRational time_base{};
  AVRational frame_rate{};
  bool has_separate_alpha = false;  // as in WebM; only libvpx decodes it
  int64_t start = 0;                // on the output's timeline, in microseconds
  int64_t length = 0;               // of the excerpt, in microseconds; 0 if unknown
};

// The part of a file that is wanted.
struct Selection {
  Excerpt excerpt;
  std::optional<int> programme;
  bool wants_film = false;  // and not only the first frame
};

// A file being read.
class Input {
 public:
  // "-" is standard input. Refuses a picture over the options' limit, and a JPEG file whose header
  // is damaged.
  Input(const std::filesystem::path& path, Options options, const Selection& selection = {});

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] Excerpt excerpt() const { return excerpt_; }
  [[nodiscard]] bool is_jpeg_file() const { return demuxer_.kind() == Demuxer::Kind::kJpegFile; }
  [[nodiscard]] bool is_picture() const {
    return demuxer_.kind() != Demuxer::Kind::kFilm && !play_count_;
  }
  [[nodiscard]] bool is_animation() const { return is_animation_; }  // of more than one frame
  [[nodiscard]] int pages() const { return still() != nullptr ? still()->header().pages : 1; }

  // Null unless a library of its own reads it.
  [[nodiscard]] StillReader* still() const { return demuxer_.still(); }

  [[nodiscard]] const VideoStream& video() const { return video_; }
  [[nodiscard]] const StreamMap& streams() const { return demuxer_.streams(); }
  [[nodiscard]] bool starts_midway() const { return starts_midway_; }
  [[nodiscard]] int64_t origin() const { return timeline_->origin(); }

  // Whether a track may appear, or show what it is, only in the course of the file.
  [[nodiscard]] bool may_gain_tracks() const { return may_gain_tracks_; }

  // How often an animation is played, where 0 is for ever.
  [[nodiscard]] std::optional<int> play_count() const { return play_count_; }

  // Valid only until the first read().
  [[nodiscard]] const AVFormatContext& header() const { return demuxer_.context(); }

  // The next packet of any track, on the output's timeline and with its time_base set; null at the
  // end. Throws there if the file is cut short, unless the options are lenient.
  Packet read();

  // From now on, that track's packets come a while before the others of their time. Containers
  // may store a subtitle after the frames that it is shown on.
  void hasten(int track) { hastened_ = track; }

  // Whether the video has no packet after those that have been read.
  bool has_no_more_frames() { return lead_in_.is_empty() && demuxer_.peek_video() == nullptr; }

  // For any thread.
  void complete_tags(AVFrame& frame) { tags_.complete(frame); }

  // For any thread to note the faults that were read past.
  DamageLog& damage() { return damage_; }

  // For any thread, once read() has ended: whether damage at the end is more likely a cut.
  [[nodiscard]] bool ends_oddly() const { return demuxer_.ends_oddly(); }

  // For any thread that finds the rest of the video lost. Throws, unless the options are lenient.
  void end_early(const std::string& cause);

 private:
  void measure(const AVPacket& picture);
  void start_timeline();
  [[nodiscard]] bool is_far_ahead() const;
  Packet read_in_order();
  Packet read_placed();

  std::string name_;
  std::string failure_;
  Options options_;
  Excerpt excerpt_;
  DamageLog damage_;
  Demuxer demuxer_;
  TagCompleter tags_;
  VideoStream video_;
  bool may_gain_tracks_;
  std::optional<int> play_count_;
  bool is_animation_ = false;
  std::unique_ptr<Timeline> timeline_;
  LeadIn lead_in_;
  bool starts_midway_ = false;

  std::optional<int> hastened_;
  std::deque<Packet> overtaken_;  // a null one is the end
  size_t overtaken_bytes_ = 0;
};

}  // namespace gpuscale::cli
