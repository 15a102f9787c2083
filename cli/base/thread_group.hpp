#pragma once

#include <exception>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>
#include <utility>
#include <vector>

namespace gpuscale::cli {

// Thrown out of a wait when another thread of the group has failed.
class Stopped : public std::exception {};

// Threads that fail together: the first exception stops the others, and is the one reported.
class ThreadGroup {
 public:
  ThreadGroup() = default;
  ThreadGroup(const ThreadGroup&) = delete;
  ThreadGroup& operator=(const ThreadGroup&) = delete;

  [[nodiscard]] std::stop_token stop_token() const { return stop_.get_token(); }

  // Calls `lead` on this thread, and returns or throws once every thread has ended.
  void run(const std::function<void()>& lead) {
    attempt(lead);
    while (!take_threads().empty()) {  // which joins them
    }
    if (failure_) std::rethrow_exception(failure_);
  }

  // Only for `lead` and the group's threads to call.
  void start(std::function<void()> work) {
    const std::scoped_lock lock(mutex_);
    threads_.emplace_back([this, work = std::move(work)] { attempt(work); });
  }

 private:
  std::vector<std::jthread> take_threads() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(threads_, {});
  }

  void attempt(const std::function<void()>& work) {
    try {
      work();
    } catch (...) {
      std::call_once(failed_, [&] { failure_ = std::current_exception(); });
      stop_.request_stop();
    }
  }

  std::stop_source stop_;
  std::once_flag failed_;
  std::exception_ptr failure_;
  std::mutex mutex_;
  std::vector<std::jthread> threads_;
};

}  // namespace gpuscale::cli
