// Closed captions go past the filters and the change of rate, which would drop and repeat them.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <vector>

#include "timing/moment.hpp"

namespace gpuscale::cli {

// What one frame carried, as ATSC A/53 has it.
struct Captions {
  using Triplet = std::array<uint8_t, 3>;

  int64_t time = 0;  // in microseconds
  std::vector<Triplet> triplets;
};

// Removes them from the frame.
Captions take_captions(AVFrame& frame);

// Puts captions on the frames that are shown at their times, each once and in order.
class CaptionQueue {
 public:
  void add(Captions captions);
  void attach_to(const Moment& moment);

 private:
  std::deque<Captions> early_;
  std::deque<Captions::Triplet> due_;
};

}  // namespace gpuscale::cli
