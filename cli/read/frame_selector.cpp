#include "read/frame_selector.hpp"

#include <algorithm>
#include <utility>

namespace gpuscale::cli {
namespace {

// Matroska rounds times to milliseconds.
constexpr int64_t kRounding = 900;

int64_t microseconds(int64_t time, const AVFrame& frame) {
  return av_rescale_q(time, frame.time_base, AV_TIME_BASE_Q);
}

}  // namespace

bool FrameSelector::takes(const AVFrame& frame) {
  const int64_t time = microseconds(frame.pts, frame) + kRounding;
  if (excerpt_.start != 0 && time < 0) return false;
  if (excerpt_.duration != 0 && time >= std::max(excerpt_.duration, kRounding + 1)) return false;
  if (rate_.num == 0) return true;
  const int64_t slot = slot_of(frame);
  return std::exchange(latest_slot_, slot) != slot;
}

int64_t FrameSelector::slot_of(const AVFrame& frame) const {
  return av_rescale_q_rnd(microseconds(frame.pts, frame) + kRounding, AV_TIME_BASE_Q,
                          av_inv_q(rate_), AV_ROUND_DOWN);
}

int64_t FrameSelector::slot_after(const AVFrame& frame) const {
  int64_t end = microseconds(frame.pts + frame.duration, frame);
  if (excerpt_.duration != 0) end = std::min(end, excerpt_.duration);
  return av_rescale_q_rnd(end - kRounding, AV_TIME_BASE_Q, av_inv_q(rate_), AV_ROUND_UP);
}

}  // namespace gpuscale::cli
