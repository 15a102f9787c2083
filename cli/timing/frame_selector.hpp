#pragma once

#include <cstdint>
#include <optional>

#include "base/av.hpp"
#include "read/timeline.hpp"
#include "timing/slots.hpp"

namespace gpuscale::cli {

// By the time at which it starts.
bool is_in_excerpt(const AVFrame& frame, Excerpt excerpt);

// Passes on the frames of an excerpt, without those that a lower rate is sure not to need. So they
// need not be scaled.
class FrameSelector {
 public:
  FrameSelector(Excerpt excerpt, std::optional<Slots> slots, FrameSink sink)
      : excerpt_(excerpt), slots_(slots), sink_(std::move(sink)) {}

  void add(Frame frame);
  void finish();

 private:
  Excerpt excerpt_;
  std::optional<Slots> slots_;
  FrameSink sink_;
  Frame held_;
  std::optional<int64_t> first_slot_;  // of the held frame; empty if it is to be kept anyway
};

}  // namespace gpuscale::cli
