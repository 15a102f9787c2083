#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "read/input.hpp"
#include "split/split_point_finder.hpp"
#include "timing/slots.hpp"

namespace gpuscale::cli {

// Reads an input's packets, and marks its split points. For a rate far below the film's, it leaves
// out the end of each group of pictures that no wanted frame needs, which may be all of it.
class GopSkipper {
 public:
  // The input must outlive it.
  explicit GopSkipper(Input& input) : input_(input), finder_(*input.video().parameters) {}

  struct Marked {
    Packet packet;  // null at the input's end
    bool is_split_point = false;
    bool follows_gap = false;
  };

  Marked read();

  // Whether no later packet is a split point.
  [[nodiscard]] bool has_given_up() const {
    return finder_.has_given_up() && ready_.empty() && groups_.empty();
  }

  void stop_looking() { is_looking_ = false; }

  // From the next split point on, and only if the slots are few enough.
  void skip_for(Slots slots);

 private:
  // From one split point to the next.
  struct Group {
    std::vector<Marked> packets;
    std::vector<int64_t> times;  // of its video packets, in microseconds
    size_t needed = 0;           // of those
    size_t bytes = 0;
  };

  Marked read_input();
  void add(Marked marked);
  void mark_wanted(Group& group, Group& next);
  [[nodiscard]] bool is_wanted(int64_t previous, int64_t time, int64_t next) const;
  void pass_on(Group group);
  void pass_on_all();
  [[nodiscard]] bool is_video(const Marked& marked) const;

  Input& input_;
  SplitPointFinder finder_;
  bool is_looking_ = true;
  std::optional<Slots> slots_;
  std::deque<Group> groups_;  // that are not yet decided on
  std::deque<Marked> ready_;
  std::optional<int64_t> previous_time_;  // of the frame before the first of those groups
  bool has_gap_ = false;
};

}  // namespace gpuscale::cli
