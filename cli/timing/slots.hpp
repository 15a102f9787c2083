#pragma once

#include <algorithm>
#include <cstdint>

#include "base/av.hpp"

namespace gpuscale::cli {

// The moments of a constant rate, numbered from time 0, and which frame each shows: the nearest.
// But a frame after a pause is not shown long before its time. Times are microseconds.
class Slots {
 public:
  Slots(AVRational rate, AVRational source_rate)
      : period_(av_inv_q(rate)),
        longer_half_(std::max(half_period(rate), half_period(source_rate))),
        shorter_half_(std::min(half_period(rate), half_period(source_rate))) {}

  [[nodiscard]] AVRational period() const { return period_; }

  // The slot that a film starts with.
  [[nodiscard]] int64_t first_of_film(int64_t time) const {
    return latest_by(time + shorter_half_ - 1);
  }

  // The first slot that is for the frame at `time`, or a later one, and not for the one before.
  [[nodiscard]] int64_t first_after(int64_t previous, int64_t time) const {
    return latest_by(std::max(previous + (time - previous) / 2, time - longer_half_) + rounding()) +
           1;
  }

  // The first slot that is past a film's end.
  [[nodiscard]] int64_t end_of_film(int64_t end) const {
    return latest_by(end - shorter_half_) + 1;
  }

 private:
  static int64_t half_period(AVRational rate) { return microseconds(1, av_inv_q(rate)) / 2; }

  // A tie goes to the earlier frame, though Matroska rounds times to milliseconds.
  [[nodiscard]] int64_t rounding() const { return std::min<int64_t>(shorter_half_ / 8, 600); }

  [[nodiscard]] int64_t latest_by(int64_t time) const {
    return av_rescale_q_rnd(time, AV_TIME_BASE_Q, period_, AV_ROUND_DOWN);
  }

  AVRational period_;
  int64_t longer_half_;
  int64_t shorter_half_;
};

inline int64_t start_of(const AVFrame& frame) { return microseconds(frame.pts, frame.time_base); }

inline int64_t end_of(const AVFrame& frame) {
  return microseconds(frame.pts + frame.duration, frame.time_base);
}

}  // namespace gpuscale::cli
