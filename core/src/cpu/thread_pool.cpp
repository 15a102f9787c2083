#include "cpu/thread_pool.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <tuple>
#include <vector>

namespace gs::cpu {
namespace {

unsigned count_forks() {
  static std::atomic<unsigned> forks = 0;
#ifndef _WIN32
  [[maybe_unused]] static const int watching = pthread_atfork(nullptr, nullptr, [] { ++forks; });
#endif
  return forks;
}

}  // namespace

class ThreadPool::Workers {
 public:
  explicit Workers(int count) {
    while (std::ssize(workers_) < count)
      workers_.emplace_back([this](const std::stop_token& stop) { serve(stop); });
  }

  void share(Job job);

 private:
  void serve(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any job_posted_;
  std::condition_variable worker_left_;
  Job* open_job_ = nullptr;
  std::vector<std::jthread> workers_;  // last, so that they stop before the rest goes
};

ThreadPool::ThreadPool(int threads)
    : threads_(std::max(threads, 1)),
      forks_(count_forks()),
      workers_(std::make_unique<Workers>(threads - 1)) {}

// A child would wait for ever for the parent's threads.
ThreadPool::~ThreadPool() {
  if (forks_ != count_forks()) std::ignore = workers_.release();
}

void ThreadPool::share(Job job) {
  forks_ == count_forks() ? workers_->share(job) : job.call(job.work);
}

void ThreadPool::Workers::share(Job job) {
  std::unique_lock lock(mutex_);
  // While another caller's job is open the cores are busy, and this one works alone.
  if (open_job_ == nullptr && job.wanted > 0) {
    open_job_ = &job;
    if (job.wanted >= std::ssize(workers_)) {
      job_posted_.notify_all();
    } else {
      for (int worker = 0; worker < job.wanted; ++worker) job_posted_.notify_one();
    }
  }
  lock.unlock();
  job.call(job.work);
  lock.lock();
  if (open_job_ == &job) open_job_ = nullptr;
  worker_left_.wait(lock, [&] { return job.running == 0; });
}

void ThreadPool::Workers::serve(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (job_posted_.wait(lock, stop, [&] { return open_job_ && open_job_->wanted > 0; })) {
    Job& job = *open_job_;
    --job.wanted;
    ++job.running;
    lock.unlock();
    job.call(job.work);
    lock.lock();
    job.wanted = 0;
    if (--job.running == 0) worker_left_.notify_all();
  }
}

}  // namespace gs::cpu
