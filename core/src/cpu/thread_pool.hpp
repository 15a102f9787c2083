#pragma once

#include <memory>

#include "cpu/cores.hpp"

namespace gs::cpu {

// 0 means one for each core.
inline int threads_or_cores(int threads) { return threads > 0 ? threads : usable_cores(); }

// In a forked child, which has none of its threads, the caller works alone.
class ThreadPool {
 public:
  // The caller of share() counts as one of `threads`.
  explicit ThreadPool(int threads);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  int threads() const { return threads_; }

  // Calls `work`, which must not throw, on this thread and on up to `threads - 1` idle ones, and
  // returns when all those calls have. The first call to return ends the invitation, so each must
  // go on until nothing is left to start.
  template <class Work>
  void share(int threads, const Work& work) {
    share({&work, [](const void* erased) { (*static_cast<const Work*>(erased))(); }, threads - 1});
  }

 private:
  struct Job {
    const void* work = nullptr;
    void (*call)(const void*) = nullptr;
    int wanted = 0;  // workers that may still join
    int running = 0;
  };

  class Workers;

  void share(Job job);

  int threads_;
  unsigned forks_;  // that had led to this process when the pool was made
  std::unique_ptr<Workers> workers_;
};

}  // namespace gs::cpu
