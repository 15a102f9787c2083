#pragma once

#include <cstdint>
#include <optional>

#include "base/av.hpp"
#include "read/timeline.hpp"

namespace gpuscale::cli {

// Picks frames by their times. With a rate, time is cut into slots and each has its first frame.
class FrameSelector {
 public:
  FrameSelector(Excerpt excerpt, AVRational rate) : excerpt_(excerpt), rate_(rate) {}

  // For frames in order, which must have times.
  bool takes(const AVFrame& frame);

  // The slot that the frame starts in. Needs a rate.
  [[nodiscard]] int64_t slot_of(const AVFrame& frame) const;

  // The first slot that starts after the frame has ended. Needs a rate.
  [[nodiscard]] int64_t slot_after(const AVFrame& frame) const;

 private:
  Excerpt excerpt_;
  AVRational rate_;
  std::optional<int64_t> latest_slot_;
};

}  // namespace gpuscale::cli
