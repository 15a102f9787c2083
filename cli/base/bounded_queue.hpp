#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <utility>

#include "base/thread_group.hpp"

namespace gpuscale::cli {

// What a frame weighs in a queue, against a packet's 1.
constexpr size_t kFrameWeight = 32;

// A bounded queue between the threads of a group. Its waits sleep, and throw Stopped.
template <class Item>
class BoundedQueue {
 public:
  BoundedQueue(size_t capacity, std::stop_token stop)
      : capacity_(capacity), stop_(std::move(stop)) {}

  // An item takes up `weight` of the capacity.
  void push(Item item, size_t weight = 1) {
    std::unique_lock lock(mutex_);
    has_room_.wait(lock, stop_, [&] { return load_ < capacity_; });
    if (stop_.stop_requested()) throw Stopped();
    items_.emplace_back(std::move(item), weight);
    load_ += weight;
    has_item_.notify_one();
  }

  // Empty once the queue is closed and drained.
  std::optional<Item> pop() {
    std::unique_lock lock(mutex_);
    has_item_.wait(lock, stop_, [&] { return !items_.empty() || is_closed_; });
    if (stop_.stop_requested()) throw Stopped();
    if (items_.empty()) return std::nullopt;
    std::optional<Item> item(std::move(items_.front().first));
    load_ -= items_.front().second;
    items_.pop_front();
    has_room_.notify_one();
    return item;
  }

  void close() {
    const std::scoped_lock lock(mutex_);
    is_closed_ = true;
    has_item_.notify_all();
  }

 private:
  size_t capacity_;
  std::stop_token stop_;
  std::mutex mutex_;
  std::condition_variable_any has_room_;
  std::condition_variable_any has_item_;
  std::deque<std::pair<Item, size_t>> items_;
  size_t load_ = 0;
  bool is_closed_ = false;
};

}  // namespace gpuscale::cli
