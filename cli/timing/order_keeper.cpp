#include "timing/order_keeper.hpp"

#include <algorithm>
#include <utility>

namespace gpuscale::cli {

void OrderKeeper::add(Moment moment) {
  if (!held_.frames.empty()) give(&moment.first());
  held_ = std::move(moment);
}

void OrderKeeper::finish() {
  if (!held_.frames.empty()) give(nullptr);
}

void OrderKeeper::give(const AVFrame* next) {
  const AVFrame& frame = held_.first();
  const auto in_own_base = [&](int64_t time, AVRational base) {
    return av_rescale_q(time, base, frame.time_base);
  };
  const int64_t after = next != nullptr ? in_own_base(next->pts, next->time_base) : INT64_MAX;
  int64_t pts = frame.pts;
  if (previous_) {
    const int64_t before = in_own_base(previous_->pts, previous_->time_base);
    const int64_t expected =
        in_own_base(previous_->pts + previous_->duration, previous_->time_base);
    const bool has_room = after > before + 1;
    if (pts <= before || (has_room && pts > after)) {
      pts = std::max(has_room && expected >= after ? before + (after - before) / 2 : expected,
                     before + 1);
    }
  } else if (after >= 0 && pts > after) {
    pts = std::max<int64_t>(after - frame.duration, 0);
  }
  held_.set_times(pts, frame.duration, frame.time_base);
  previous_ = {pts, frame.duration, frame.time_base};
  sink_(std::exchange(held_, {}));
}

}  // namespace gpuscale::cli
