#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>

namespace gpuscale::cli {

// Shares out permits, such as bytes of memory, and makes a thread sleep until its own are free.
class Semaphore {
 public:
  explicit Semaphore(int64_t count) : total_(count), free_(count) {}

  [[nodiscard]] int64_t total() const { return total_; }

  // Holds them until the result is destroyed. Whoever wants more than there are gets all.
  [[nodiscard]] std::shared_ptr<void> acquire(int64_t count = 1) {
    count = std::min(count, total_);
    const std::scoped_lock first_in_line(line_);  // or small wants could starve a large one
    std::unique_lock lock(mutex_);
    freed_.wait(lock, [&] { return free_ >= count; });
    free_ -= count;
    lock.unlock();
    return {this, [count](Semaphore* self) { self->release(count); }};
  }

 private:
  void release(int64_t count) {
    const std::scoped_lock lock(mutex_);
    free_ += count;
    freed_.notify_one();
  }

  std::mutex line_;
  std::mutex mutex_;
  std::condition_variable freed_;
  int64_t total_;
  int64_t free_;
};

}  // namespace gpuscale::cli
