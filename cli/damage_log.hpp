#pragma once

#include <mutex>
#include <string>
#include <string_view>

namespace gpuscale::cli {

// The first fault in an input that FFmpeg read past. Decoders note theirs from several threads.
class DamageLog {
 public:
  void note(std::string_view fault) {
    const std::scoped_lock lock(mutex_);
    if (first_.empty()) first_ = fault;
  }

  // Empty if there was none.
  [[nodiscard]] std::string first() const {
    const std::scoped_lock lock(mutex_);
    return first_;
  }

 private:
  mutable std::mutex mutex_;
  std::string first_;
};

}  // namespace gpuscale::cli
