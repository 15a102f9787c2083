#pragma once

#include <cstdint>
#include <optional>

#include "timing/moment.hpp"

namespace gpuscale::cli {

// The nearest of the usual rates, if the difference is only a container's rounding.
AVRational usual_rate(AVRational rate);

// Finds a film's rate from its first frames, which a header often gets wrong, and gives all frames
// one time base that has that rate exactly. Times that are uneven only by rounding, or by the
// repeated fields of soft telecine, are made even. Others stay.
class Cadence {
 public:
  // `frames_to_see` is how many it may keep before it passes on the first.
  Cadence(AVRational stated_rate, size_t frames_to_see, MomentSink sink)
      : rate_(stated_rate), frames_to_see_(frames_to_see), sink_(std::move(sink)) {}

  // Times must rise.
  void add(Moment moment);
  void finish();

  // Once it has passed on a frame.
  [[nodiscard]] AVRational rate() const { return rate_; }

 private:
  [[nodiscard]] bool has_seen_pulldown() const;
  [[nodiscard]] bool fits(AVRational rate) const;
  void settle();
  void even_out(Moment moment);

  AVRational rate_;
  size_t frames_to_see_;
  MomentSink sink_;
  std::vector<Moment> seen_;

  AVRational time_base_{};  // 0 until the rate is settled
  int64_t period_ = 0;
  std::optional<int64_t> latest_;
  bool latest_repeats_field_ = false;
};

}  // namespace gpuscale::cli
