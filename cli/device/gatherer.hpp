#pragma once

#include <condition_variable>
#include <gpuscale/gpuscale.hpp>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

namespace gpuscale::cli {

struct JpegOutcome {
  gpuscale_status status = GPUSCALE_OK;
  int32_t path = 0;
  std::string message;
  size_t bytes = 0;
};

// Makes batches of the JPEG jobs of many threads. A thread that finds a coder free runs all the
// jobs that are waiting, so nobody waits for a batch to fill, and batches grow with the load.
template <class Coder, class Job>
class Gatherer {
 public:
  // The device must outlive it.
  Gatherer(const Device& device, Options options, size_t most_coders)
      : device_(device), options_(std::move(options)), free_(most_coders) {}

  // No queued work may still use the job's frame. It is done when this returns.
  JpegOutcome run(const Job& job) {
    Ticket own{job};
    std::unique_lock lock(mutex_);
    waiting_.push_back(&own);
    own.woken.wait(lock, [&] { return own.is_taken ? own.is_done : free_ != 0; });
    if (!own.is_done) lead(lock);
    if (own.failure) std::rethrow_exception(own.failure);
    return std::move(own.outcome);
  }

 private:
  struct Ticket {
    const Job& job;
    JpegOutcome outcome{};
    std::exception_ptr failure{};
    bool is_taken = false;
    bool is_done = false;
    std::condition_variable woken{};
  };

  struct Lane {
    Lane(const Device& device, const Options& options) : stream(device), coder(device, options) {}

    Stream stream;
    Coder coder;
  };

  void lead(std::unique_lock<std::mutex>& lock) {
    const std::vector<Ticket*> batch = std::exchange(waiting_, {});
    for (Ticket* ticket : batch) ticket->is_taken = true;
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
    if (!waiting_.empty()) waiting_.front()->woken.notify_one();
    if (lane) idle_.push_back(std::move(lane));
  }

  static void run_batch(Lane& lane, const std::vector<Ticket*>& batch) {
    std::vector<Job> jobs;
    jobs.reserve(batch.size());
    for (const Ticket* ticket : batch) jobs.push_back(ticket->job);
    lane.coder.start(jobs, lane.stream.handle());
    static_cast<void>(lane.coder.finish());  // each job has its own outcome
    for (size_t index = 0; index < batch.size(); ++index) {
      const gpuscale_jpeg_outcome outcome = lane.coder.outcome(index);
      batch[index]->outcome = {static_cast<gpuscale_status>(outcome.status), outcome.path,
                               outcome.message != nullptr ? outcome.message : "", outcome.bytes};
    }
  }

  const Device& device_;
  Options options_;
  std::mutex mutex_;
  size_t free_;  // coders, whether or not they have been made yet
  std::vector<std::unique_ptr<Lane>> idle_;
  std::vector<Ticket*> waiting_;
};

}  // namespace gpuscale::cli
