#include "cpu/thread_pool.hpp"

namespace gs::cpu {

ThreadPool::ThreadPool(int threads) {
  for (int worker = 1; worker < threads; ++worker) {
    workers_.emplace_back([this](const std::stop_token& stop) { serve(stop); });
  }
}

void ThreadPool::share(Job job) {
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

void ThreadPool::serve(const std::stop_token& stop) {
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
