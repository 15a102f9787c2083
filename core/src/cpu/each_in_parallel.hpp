#pragma once

#include <algorithm>
#include <atomic>
#include <optional>

#include "cpu/thread_pool.hpp"

namespace gs::cpu {

// Waking a thread takes about as long as copying this much.
constexpr size_t kBytesForAThread = 2 << 20;

// Shares items out among threads, which it starts only when more than one is wanted.
class EachInParallel {
 public:
  explicit EachInParallel(int threads) : threads_(threads_or_cores(threads)) {}

  int threads() const { return threads_; }

  // `work(index)` must not throw.
  template <class Work>
  void operator()(size_t count, size_t most_threads, const Work& work) {
    std::atomic<size_t> next = 0;
    const auto take_turns = [&] {
      for (size_t index = next++; index < count; index = next++) work(index);
    };
    const size_t threads = std::min({count, most_threads, static_cast<size_t>(threads_)});
    if (threads <= 1) return take_turns();
    if (!pool_) pool_.emplace(threads_);
    pool_->share(static_cast<int>(threads), take_turns);
  }

 private:
  int threads_;
  std::optional<ThreadPool> pool_;
};

}  // namespace gs::cpu
