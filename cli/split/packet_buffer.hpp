#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <stop_token>

#include "read/input.hpp"
#include "split/gop_skipper.hpp"

namespace gpuscale::cli {

// The stretch of an input's packets that its decode workers still need. The input is read once, in
// order, by whichever worker needs more. Split points divide it into segments, numbered from 0, and
// each worker claims the next. Waits throw Stopped.
class PacketBuffer {
 public:
  // The input must outlive the buffer.
  PacketBuffer(Input& input, std::stop_token stop);

  // Only before the workers run may splitting be asked about or stopped, or skipping begin.
  [[nodiscard]] bool may_split() const { return may_split_; }
  void stop_splitting() {
    may_split_ = false;
    packets_.stop_looking();
  }
  void skip_for(Slots slots) { packets_.skip_for(slots); }

  struct Entry {
    Packet packet;             // null at the input's end
    int64_t segment = 0;       // the segment that this packet starts; otherwise 0
    bool follows_gap = false;  // so no earlier segment's worker can decode on
  };

  // Puts the worker at the start of the next segment, and gives its number. Empty if there is none.
  std::optional<int64_t> claim(int worker);

  // A worker may read on past its segment's end.
  Entry read(int worker);

  // The worker that has each segment, in turn. Empty after the last.
  std::optional<int> next_worker();

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Cursor {
    int64_t segment;
    int64_t position;
  };

  [[nodiscard]] int64_t end() const { return first_ + std::ssize(entries_); }
  [[nodiscard]] bool may_split_again() const { return may_split_ && !has_ended_; }
  [[nodiscard]] bool is_earliest(const Cursor& cursor) const;
  void extend(Lock& lock);
  void trim();

  template <class Condition>
  void wait(Lock& lock, const Condition& condition);

  int video_index_;
  GopSkipper packets_;
  std::stop_token stop_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Entry> entries_;
  int64_t first_ = 0;  // the position of the first entry
  size_t bytes_ = 0;
  std::map<int, Cursor> cursors_;  // by worker
  std::deque<Cursor> unclaimed_ = {{0, 0}};
  std::deque<int> claimants_;
  int64_t segments_ = 1;
  int64_t frames_in_segment_ = 0;
  bool may_split_;
  bool is_reading_ = false;
  bool has_ended_ = false;
};

}  // namespace gpuscale::cli
