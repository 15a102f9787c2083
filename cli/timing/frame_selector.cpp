#include "timing/frame_selector.hpp"

#include <algorithm>
#include <utility>

namespace gpuscale::cli {

bool is_in_excerpt(const AVFrame& frame, Excerpt excerpt) {
  constexpr int64_t kRounding = 900;  // Matroska rounds times to milliseconds
  const int64_t time = start_of(frame) + kRounding;
  return (excerpt.start == 0 || time >= 0) &&
         (excerpt.duration == 0 || time < std::max(excerpt.duration, kRounding + 1));
}

void FrameSelector::add(Frame frame) {
  if (!is_in_excerpt(*frame, excerpt_)) return;
  if (!slots_) return sink_(std::move(frame));

  std::optional<int64_t> first_slot;
  if (held_ && start_of(*frame) > start_of(*held_))
    first_slot = slots_->first_after(start_of(*held_), start_of(*frame));
  if (held_ && (!first_slot || first_slot != first_slot_)) sink_(std::move(held_));
  held_ = std::move(frame);
  first_slot_ = first_slot;
}

void FrameSelector::finish() {
  if (held_) sink_(std::move(held_));
}

}  // namespace gpuscale::cli
