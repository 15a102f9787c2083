#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

namespace gpuscale::cli {

// Whether a decoder complains only of a picture's metadata.
inline bool spares_pixels(std::string_view fault) {
  return std::ranges::any_of(
      std::array{"EXIF", "ICC", "XMP", "metadata", "Geo"},
      [&](const char* word) { return fault.find(word) != std::string_view::npos; });
}

// The first fault in an input that FFmpeg read past. Decoders note theirs from several threads.
class DamageLog {
 public:
  struct Fault {
    std::string text;
    int64_t position = -1;  // in the file; -1 if there is no fault
  };

  void note(std::string_view fault) {
    const std::scoped_lock lock(mutex_);
    if (first_.empty() || (spares_pixels(first_) && !fault.empty())) first_ = fault;
  }

  // For a demuxer, which knows where it is.
  void note_at(int64_t position, std::string_view fault) {
    note(fault);
    const std::scoped_lock lock(mutex_);
    latest_placed_ = {std::string(fault), position};
  }

  Fault take_latest_placed() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(latest_placed_, {});
  }

  // Empty if there was none since the last call.
  std::string take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(first_, {});
  }

 private:
  std::mutex mutex_;
  std::string first_;
  Fault latest_placed_;
};

}  // namespace gpuscale::cli
