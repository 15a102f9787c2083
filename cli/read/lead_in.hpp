#pragma once

#include <deque>

#include "base/av.hpp"

namespace gpuscale::cli {

// Holds the packets that lead up to time 0, and drops the video before the last keyframe among
// them, so that it is never decoded.
class LeadIn {
 public:
  explicit LeadIn(int video) : video_(video) {}

  // False once it has all that it needs.
  bool add(Packet packet);

  // Null once it is empty.
  Packet pop() { return held_.empty() ? nullptr : take_front(held_); }

  [[nodiscard]] bool is_empty() const { return held_.empty(); }

 private:
  int video_;
  std::deque<Packet> held_;
  size_t bytes_ = 0;
};

}  // namespace gpuscale::cli
