#include "split/gop_skipper.hpp"

#include <algorithm>
#include <utility>

#include "base/interrupt.hpp"

namespace gpuscale::cli {
namespace {

// A shorter gap would not pay for starting the decoder again.
constexpr size_t kShortestGap = 12;

// A frame may be two packets, and the one after it tells how long it lasts.
constexpr size_t kPacketsAfterAFrame = 3;

constexpr size_t kLargestGroup = size_t{128} << 20;

}  // namespace

void GopSkipper::skip_for(Slots slots) {
  const AVRational frames_in_a_slot = av_mul_q(slots.period(), input_.video().frame_rate);
  if (av_q2d(frames_in_a_slot) > 2 * kShortestGap) slots_ = slots;
}

GopSkipper::Marked GopSkipper::read() {
  while (ready_.empty()) add(read_input());
  return take_front(ready_);
}

bool GopSkipper::is_video(const Marked& marked) const {
  return marked.packet && marked.packet->stream_index == input_.video().index;
}

GopSkipper::Marked GopSkipper::read_input() {
  throw_if_interrupted();
  Marked marked{input_.read()};
  marked.is_split_point =
      is_video(marked) && (is_looking_ || slots_) && finder_.is_split_point(*marked.packet);
  return marked;
}

// A group's last frames may be the leading pictures of the next, so that must be whole first.
void GopSkipper::add(Marked marked) {
  const bool lacks_time = is_video(marked) && marked.packet->pts == AV_NOPTS_VALUE;
  if (!marked.packet || lacks_time || (!groups_.empty() && groups_.back().bytes > kLargestGroup))
    pass_on_all();
  if (slots_ && marked.is_split_point && !lacks_time) {
    if (groups_.size() == 2) {
      mark_wanted(groups_[0], groups_[1]);
      pass_on(take_front(groups_));
    }
    groups_.emplace_back();
  }
  if (groups_.empty()) return ready_.push_back(std::move(marked));
  Group& group = groups_.back();
  if (is_video(marked))
    group.times.push_back(microseconds(marked.packet->pts, marked.packet->time_base));
  group.bytes += memory_of(*marked.packet);
  group.packets.push_back(std::move(marked));
}

// For the frames from the group's split point to the next one's.
void GopSkipper::mark_wanted(Group& group, Group& next) {
  const int64_t start = group.times[0];
  const int64_t end = next.times[0];
  std::vector<std::pair<int64_t, size_t>> frames;  // the time, and the place in both groups
  for (size_t place = 0; place < group.times.size() + next.times.size(); ++place) {
    const bool is_own = place < group.times.size();
    const int64_t time = is_own ? group.times[place] : next.times[place - group.times.size()];
    if (is_own ? time >= start : time < end) frames.emplace_back(time, place);
  }
  std::ranges::sort(frames);

  const std::optional<int64_t> before = std::exchange(previous_time_, frames.back().first);
  const bool keeps_all =
      !before || *before >= start || frames[0].first != start || frames.back().first >= end;
  for (size_t index = 0; index < frames.size(); ++index) {
    const auto [time, place] = frames[index];
    const int64_t following = index + 1 < frames.size() ? frames[index + 1].first : end;
    if (keeps_all || is_wanted(index > 0 ? frames[index - 1].first : *before, time, following))
      group.needed = std::max(group.needed, place + 1 + kPacketsAfterAFrame);
  }
  next.needed = group.needed - std::min(group.needed, group.times.size());
}

// The first and the last frame of an excerpt settle how many slots it has.
bool GopSkipper::is_wanted(int64_t previous, int64_t time, int64_t next) const {
  constexpr int64_t kRounding = 1000;
  const auto is_beside = [&](int64_t instant) {
    return previous < instant + kRounding && next > instant - kRounding;
  };
  return is_beside(0) || is_beside(input_.excerpt().duration) ||
         slots_->first_after(previous - kRounding, time - kRounding) !=
             slots_->first_after(time + kRounding, next + kRounding);
}

void GopSkipper::pass_on(Group group) {
  const bool is_cut =
      group.needed + kShortestGap <= group.times.size() || (group.needed == 0 && has_gap_);
  group.packets[0].follows_gap = has_gap_;
  has_gap_ = is_cut;
  size_t frames = 0;
  for (Marked& marked : group.packets) {
    if (!is_cut || !is_video(marked) || frames++ < group.needed)
      ready_.push_back(std::move(marked));
  }
}

void GopSkipper::pass_on_all() {
  previous_time_.reset();
  while (!groups_.empty()) {
    groups_.front().needed = groups_.front().times.size();
    pass_on(take_front(groups_));
  }
}

}  // namespace gpuscale::cli
