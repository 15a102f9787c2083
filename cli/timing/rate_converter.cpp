#include "timing/rate_converter.hpp"

#include <algorithm>
#include <utility>

namespace gpuscale::cli {
namespace {

// Ten minutes at 60 frames a second. A gap uses this up, and each frame gives a minute back.
constexpr int64_t kMostRepeats = 36'000;
constexpr int64_t kRepeatsForAFrame = 3'600;

}  // namespace

void RateConverter::add(Moment moment) {
  const int64_t time = start_of(moment.first());
  if (held_.frames.empty()) {
    first_slot_ = next_slot_ = slots_.first_of_film(time);
  } else {
    repeat_held_until(slots_.first_after(start_of(held_.first()), time));
  }
  held_ = std::move(moment);
}

void RateConverter::finish(int64_t latest_end) {
  if (held_.frames.empty()) return;
  const int64_t end = slots_.end_of_film(std::min(end_of(held_.first()), latest_end));
  repeat_held_until(std::max(end, first_slot_ + 1));
}

void RateConverter::repeat_held_until(int64_t slot) {
  if (slot <= next_slot_) return;
  repeats_ = std::max<int64_t>(repeats_ - kRepeatsForAFrame, 0) + slot - next_slot_;
  if (repeats_ > kMostRepeats) {
    throw AvError(name_ + " has a gap in its time after " +
                  std::to_string(start_of(held_.first()) / AV_TIME_BASE) +
                  " seconds, which a constant rate would fill with " + std::to_string(repeats_) +
                  " copies of frames; the limit is " + std::to_string(kMostRepeats));
  }
  prepare_(held_);
  for (; next_slot_ < slot; ++next_slot_) {
    Moment copy;
    for (const Frame& frame : held_.frames) copy.frames.push_back(copy_of(*frame));
    copy.set_times(next_slot_, 1, slots_.period());
    sink_(std::move(copy));
  }
}

}  // namespace gpuscale::cli
