#include "split/packet_buffer.hpp"

#include <algorithm>
#include <utility>

#include "base/thread_group.hpp"

namespace gpuscale::cli {
namespace {

// Two workers decode the few frames after each split point, so short segments would waste work.
constexpr int64_t kShortestSegment = 60;

// With this much held, only the earliest worker reads on.
constexpr size_t kMostBytes = size_t{256} << 20;

}  // namespace

PacketBuffer::PacketBuffer(Input& input, std::stop_token stop)
    : video_index_(input.video().index),
      packets_(input),
      stop_(std::move(stop)),
      may_split_(!packets_.has_given_up()) {}

template <class Condition>
void PacketBuffer::wait(Lock& lock, const Condition& condition) {
  changed_.wait(lock, stop_, condition);
  if (stop_.stop_requested()) throw Stopped();
}

std::optional<int64_t> PacketBuffer::claim(int worker) {
  Lock lock(mutex_);
  cursors_.erase(worker);
  trim();
  changed_.notify_all();
  const auto is_settled = [&] { return !unclaimed_.empty() || !may_split_again(); };
  while (true) {
    wait(lock, [&] { return is_settled() || (!is_reading_ && bytes_ < kMostBytes); });
    if (is_settled()) break;
    extend(lock);
  }
  if (unclaimed_.empty()) return std::nullopt;

  cursors_[worker] = unclaimed_.front();
  unclaimed_.pop_front();
  claimants_.push_back(worker);
  changed_.notify_all();
  return cursors_[worker].segment;
}

PacketBuffer::Entry PacketBuffer::read(int worker) {
  Lock lock(mutex_);
  Cursor& cursor = cursors_.at(worker);
  const auto is_settled = [&] { return cursor.position < end() || has_ended_; };
  wait(lock, [&] {
    return is_settled() || (!is_reading_ && (bytes_ < kMostBytes || is_earliest(cursor)));
  });
  if (!is_settled()) extend(lock);
  if (cursor.position == end()) return {};

  const Entry& kept = entries_[cursor.position++ - first_];
  Entry entry{copy_of(*kept.packet), kept.segment, kept.follows_gap};
  trim();
  return entry;
}

std::optional<int> PacketBuffer::next_worker() {
  Lock lock(mutex_);
  wait(lock, [&] { return !claimants_.empty() || (unclaimed_.empty() && has_ended_); });
  if (claimants_.empty()) return std::nullopt;
  const int worker = claimants_.front();
  claimants_.pop_front();
  return worker;
}

bool PacketBuffer::is_earliest(const Cursor& cursor) const {
  return std::ranges::all_of(
      cursors_, [&](const auto& other) { return other.second.segment >= cursor.segment; });
}

// Reads one more packet, while the other workers go on. If it throws, their group stops them.
void PacketBuffer::extend(Lock& lock) {
  is_reading_ = true;
  lock.unlock();
  auto [packet, is_split_point, follows_gap] = packets_.read();
  const bool is_video = packet && packet->stream_index == video_index_;
  Entry entry{std::move(packet), 0, follows_gap};
  lock.lock();
  is_reading_ = false;
  changed_.notify_all();

  may_split_ &= !packets_.has_given_up();
  has_ended_ = !entry.packet;
  if (has_ended_) return;
  if (follows_gap || (may_split_ && is_split_point && frames_in_segment_ >= kShortestSegment)) {
    entry.segment = segments_++;
    unclaimed_.push_back({entry.segment, end()});
    frames_in_segment_ = 0;
  }
  if (is_video) ++frames_in_segment_;
  bytes_ += memory_of(*entry.packet);
  entries_.push_back(std::move(entry));
}

void PacketBuffer::trim() {
  int64_t needed = unclaimed_.empty() ? end() : unclaimed_.front().position;
  for (const auto& [worker, cursor] : cursors_) needed = std::min(needed, cursor.position);
  const bool was_full = bytes_ >= kMostBytes;
  for (; first_ < needed; ++first_) {
    bytes_ -= memory_of(*entries_.front().packet);
    entries_.pop_front();
  }
  if (was_full && bytes_ < kMostBytes) changed_.notify_all();
}

}  // namespace gpuscale::cli
