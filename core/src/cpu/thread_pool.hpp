#pragma once

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "cpu/cores.hpp"

namespace gs::cpu {

// 0 means one for each core.
inline int threads_or_cores(int threads) { return threads > 0 ? threads : usable_cores(); }

class ThreadPool {
 public:
  // The caller of share() counts as one of `threads`.
  explicit ThreadPool(int threads);

  int threads() const { return static_cast<int>(workers_.size()) + 1; }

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

  void share(Job job);
  void serve(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any job_posted_;
  std::condition_variable worker_left_;
  Job* open_job_ = nullptr;
  std::vector<std::jthread> workers_;  // last, so that they stop before the rest goes
};

}  // namespace gs::cpu
