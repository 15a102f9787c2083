#pragma once

#include <cstdint>

#include "base/av.hpp"

namespace gpuscale::cli {

// Says where keyframes and segments start. It goes by the times alone, so every rung of a ladder
// decides alike.
class KeyframeSchedule {
 public:
  // In microseconds. With 0, none is ever due.
  explicit KeyframeSchedule(int64_t interval) : interval_(interval) {}

  // Whether one is due at this time. If so, it counts as made.
  bool take(int64_t time, AVRational time_base) {
    time = microseconds(time, time_base);
    if (interval_ == 0 || time < next_) return false;
    next_ = (time / interval_ + 1) * interval_;
    return true;
  }

 private:
  int64_t interval_;
  int64_t next_ = INT64_MIN;
};

}  // namespace gpuscale::cli
