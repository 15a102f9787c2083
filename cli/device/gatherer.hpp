#pragma once

#include <chrono>
#include <condition_variable>
#include <gpuscale/gpuscale.hpp>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace gpuscale::cli {

// Makes batches of the jobs of many threads. A thread that finds a lane free runs all the jobs that
// are waiting, so batches grow with the load.
template <class Lane>
class Gatherer {
 public:
  using Job = typename Lane::Job;
  using Outcome = typename Lane::Outcome;

  // The device must outlive it.
  Gatherer(const Device& device, Options options, size_t most_lanes)
      : device_(device), options_(std::move(options)), free_(most_lanes) {}

  // For batches that take long whatever their size. From now on one has this many jobs, unless no
  // other has come for a moment.
  void fill_batches_to(size_t jobs) {
    const std::scoped_lock lock(mutex_);
    full_batch_ = jobs;
  }

  // No queued work may still use the job's frames. It is done when this returns.
  Outcome run(const Job& job) {
    Ticket own{job};
    std::unique_lock lock(mutex_);
    waiting_.push_back(&own);
    if (waiting_.size() == full_batch_) wake_first();
    own.woken.wait(lock, [&] { return own.is_done || (free_ != 0 && is_first(own)); });
    if (!own.is_done) lead(lock);
    if (own.failure) std::rethrow_exception(own.failure);
    return std::move(own.outcome);
  }

 private:
  struct Ticket {
    const Job& job;
    Outcome outcome{};
    std::exception_ptr failure{};
    bool is_done = false;
    std::condition_variable woken{};
  };

  [[nodiscard]] bool is_first(const Ticket& ticket) const {
    return !waiting_.empty() && waiting_.front() == &ticket;
  }

  std::vector<Ticket*> take_batch(std::unique_lock<std::mutex>& lock) {
    constexpr std::chrono::milliseconds kMoment{10};
    const auto is_full = [&] { return waiting_.size() >= full_batch_; };
    size_t before = 0;
    while (waiting_.size() > before) {
      before = waiting_.size();
      if (waiting_.front()->woken.wait_for(lock, kMoment, is_full)) break;
    }
    const auto end = full_batch_ != 0 && is_full()
                         ? waiting_.begin() + static_cast<ptrdiff_t>(full_batch_)
                         : waiting_.end();
    std::vector<Ticket*> batch(waiting_.begin(), end);
    waiting_.erase(waiting_.begin(), end);
    return batch;
  }

  void wake_first() {
    if (!waiting_.empty()) waiting_.front()->woken.notify_one();
  }

  void lead(std::unique_lock<std::mutex>& lock) {
    const std::vector<Ticket*> batch = take_batch(lock);
    wake_first();
    --free_;
    std::unique_ptr<Lane> lane;
    if (!idle_.empty()) {
      lane = std::move(idle_.back());
      idle_.pop_back();
    }
    lock.unlock();
    std::exception_ptr failure;
    try {
      if (!lane) lane = std::make_unique<Lane>(device_, options_);
      run_batch(*lane, batch);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    for (Ticket* ticket : batch) {
      ticket->failure = failure;
      ticket->is_done = true;
      ticket->woken.notify_one();
    }
    ++free_;
    wake_first();
    if (lane) idle_.push_back(std::move(lane));
  }

  static void run_batch(Lane& lane, const std::vector<Ticket*>& batch) {
    std::vector<Job> jobs;
    jobs.reserve(batch.size());
    for (const Ticket* ticket : batch) jobs.push_back(ticket->job);
    std::vector<Outcome> outcomes = lane.run(jobs);
    for (size_t index = 0; index < batch.size(); ++index)
      batch[index]->outcome = std::move(outcomes[index]);
  }

  const Device& device_;
  Options options_;
  std::mutex mutex_;
  size_t free_;  // lanes, whether or not they have been made yet
  std::vector<std::unique_ptr<Lane>> idle_;
  std::vector<Ticket*> waiting_;
  size_t full_batch_ = 0;  // 0 takes what is there
};

}  // namespace gpuscale::cli
