#pragma once

#include <cstdint>
#include <string>

#include "timing/moment.hpp"
#include "timing/slots.hpp"

namespace gpuscale::cli {

// Gives each slot of a constant rate one frame, by dropping and repeating. Throws at a pause so
// long that a small file would make a huge one.
class RateConverter {
 public:
  // `prepare` is called once on a moment that is used, before it is copied. `name` is the input's.
  RateConverter(Slots slots, std::string name, std::function<void(Moment&)> prepare,
                MomentSink sink)
      : slots_(slots),
        name_(std::move(name)),
        prepare_(std::move(prepare)),
        sink_(std::move(sink)) {}

  // Times must rise.
  void add(Moment moment);

  // The film ends with its last frame, or at `latest_end` microseconds if that is sooner.
  void finish(int64_t latest_end);

 private:
  void repeat_held_until(int64_t slot);

  Slots slots_;
  std::string name_;
  std::function<void(Moment&)> prepare_;
  MomentSink sink_;
  Moment held_;
  int64_t first_slot_ = 0;
  int64_t next_slot_ = 0;
  int64_t repeats_ = 0;  // that later frames have not yet made up for
};

}  // namespace gpuscale::cli
