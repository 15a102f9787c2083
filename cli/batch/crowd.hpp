#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <system_error>

namespace gpuscale::cli {

// Extra workers, which are called in one by one and rest when they are not needed.
class Crowd {
 public:
  // Wakes one that rests, or else calls start(its number), unless `most` are at work already.
  void call(size_t most, const std::function<void(size_t)>& start) {
    const std::scoped_lock lock(mutex_);
    if (started_ - resting_ >= most || is_dismissed_) return;
    if (resting_ != 0) {
      --resting_;
      ++calls_;
      return called_.notify_one();
    }
    try {
      if (may_grow_) start(started_);
      started_ += may_grow_ ? 1 : 0;
    } catch (const std::system_error&) {
      may_grow_ = false;  // the system allows no more threads, and the work goes on with these
    }
  }

  // Returns false if the worker should end.
  bool rest() {
    std::unique_lock lock(mutex_);
    ++resting_;
    called_.wait(lock, [&] { return calls_ != 0 || is_dismissed_; });
    calls_ -= is_dismissed_ ? 0 : 1;
    return !is_dismissed_;
  }

  void dismiss() {
    const std::scoped_lock lock(mutex_);
    is_dismissed_ = true;
    called_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable called_;
  size_t started_ = 0;
  size_t resting_ = 0;
  size_t calls_ = 0;  // that no worker has answered yet
  bool may_grow_ = true;
  bool is_dismissed_ = false;
};

}  // namespace gpuscale::cli
