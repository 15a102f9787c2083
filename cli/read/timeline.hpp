#pragma once

#include <cstdint>
#include <vector>

#include "base/av.hpp"
#include "read/demuxer.hpp"

namespace gpuscale::cli {

// The part of a film to keep, in microseconds.
struct Excerpt {
  int64_t start = 0;
  int64_t duration = 0;  // 0 is to the end
};

// Gives a file's packets the output's times: from 0 at the excerpt's start, and without the jumps
// of a broadcast or of joined recordings.
class Timeline {
 public:
  // The demuxer must outlive it.
  Timeline(Demuxer& demuxer, AVRational frame_rate, Excerpt excerpt);

  // Goes to a keyframe before the excerpt if the file allows that.
  void seek_to_start(std::string_view failure);

  // False for a packet that nothing in the excerpt needs. A subtitle may start before 0.
  bool place(AVPacket& packet);

  [[nodiscard]] bool has_ended() const { return has_ended_; }

  // The input's time at the output's 0, and the output's length, which is 0 if unknown.
  [[nodiscard]] int64_t origin() const { return origin_; }
  [[nodiscard]] int64_t length() const;

  // The output's time of the file's first frame.
  [[nodiscard]] int64_t video_start() const { return video_start_ - origin_; }

 private:
  struct StreamState {
    int64_t latest = AV_NOPTS_VALUE;  // decoding time, in microseconds
    bool is_past_end = false;
    bool is_before_jump = false;
  };

  // Where the latest jump was closed, and the shift before it, in microseconds.
  struct Discontinuity {
    int64_t time = 0;
    int64_t jumped = 0;
  };

  void find_start();
  [[nodiscard]] bool can_seek() const;
  bool next_keyframe_is_by(int64_t time);
  void join(const AVPacket& packet, StreamState& stream);
  int64_t close_jump(const AVPacket& packet, StreamState& stream);
  bool is_in_excerpt(AVPacket& packet, AVMediaType type, StreamState& stream);
  bool video_is_past_end(const AVPacket& packet);

  Demuxer& demuxer_;
  AVFormatContext& file_;
  int video_;
  AVRational frame_rate_;
  Excerpt excerpt_;
  int64_t video_start_ = 0;
  int64_t origin_ = 0;
  int64_t duration_ = 0;
  int64_t jumped_ = 0;
  Discontinuity discontinuity_;
  std::vector<StreamState> streams_;  // by track
  int first_tracks_;
  int64_t video_packets_ = 0;
  bool awaits_keyframe_;
  bool has_ended_ = false;
};

}  // namespace gpuscale::cli
