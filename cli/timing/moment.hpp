#pragma once

#include <functional>
#include <vector>

#include "base/av.hpp"

namespace gpuscale::cli {

// One frame of a film, at every rung's size.
struct Moment {
  std::vector<Frame> frames;

  [[nodiscard]] const AVFrame& first() const { return *frames.front(); }

  void set_times(int64_t pts, int64_t duration, AVRational time_base) const {
    for (const Frame& frame : frames) {
      frame->pts = pts;
      frame->duration = duration;
      frame->time_base = time_base;
    }
  }
};

using MomentSink = std::function<void(Moment)>;

}  // namespace gpuscale::cli
