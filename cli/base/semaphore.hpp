#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

namespace gpuscale::cli {

// Lets a number of threads do something at once, and makes the others sleep.
class Semaphore {
 public:
  explicit Semaphore(int count) : free_(count) {}

  // Holds one permit until the result is destroyed.
  [[nodiscard]] std::shared_ptr<void> acquire() {
    std::unique_lock lock(mutex_);
    freed_.wait(lock, [&] { return free_ > 0; });
    --free_;
    lock.unlock();
    return {this, [](Semaphore* self) { self->release(); }};
  }

 private:
  void release() {
    const std::scoped_lock lock(mutex_);
    ++free_;
    freed_.notify_one();
  }

  std::mutex mutex_;
  std::condition_variable freed_;
  int free_;
};

}  // namespace gpuscale::cli
