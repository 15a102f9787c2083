#pragma once

#include <algorithm>
#include <atomic>
#include <optional>

#include "cpu/thread_pool.hpp"

namespace gs::cpu {

// Shares items out among threads, which it starts only when there is more than one item.
class EachInParallel {
 public:
  explicit EachInParallel(int threads) : threads_(threads_or_cores(threads)) {}

  // `work(index)` must not throw.
  template <class Work>
  void operator()(size_t count, const Work& work) {
    std::atomic<size_t> next = 0;
    const auto take_turns = [&] {
      for (size_t index = next++; index < count; index = next++) work(index);
    };
    if (count <= 1) return take_turns();
    if (!pool_) pool_.emplace(threads_);
    pool_->share(static_cast<int>(std::min<size_t>(count, threads_)), take_turns);
  }

 private:
  int threads_;
  std::optional<ThreadPool> pool_;
};

}  // namespace gs::cpu
