#pragma once

#include <gpuscale/gpuscale.h>

#include <atomic>
#include <future>
#include <memory>

namespace gpuscale::test {

// Holds a stream up for as long as it lives. Work piles up behind it and then runs back to back,
// which is when a missing dependency shows.
class StreamGate {
 public:
  explicit StreamGate(CUstream_st* stream);

  // After some seconds the gate gives way, so that a wait for the stream fails and does not hang.
  bool is_holding() const { return !*gave_way_; }

 private:
  std::promise<void> opening_;  // its destruction wakes the stream
  std::shared_ptr<std::atomic<bool>> gave_way_ = std::make_shared<std::atomic<bool>>(false);
};

}  // namespace gpuscale::test
