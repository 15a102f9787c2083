#pragma once

#include <memory>
#include <mutex>
#include <vector>

namespace gs {

// Keeps working buffers between runs, as many as have been in use at once.
template <class Item>
class Spares {
 public:
  // An idle item, or a new one. An item that is not put back is simply destroyed.
  std::unique_ptr<Item> take() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return std::make_unique<Item>();
    auto item = std::move(idle_.back());
    idle_.pop_back();
    return item;
  }

  void put_back(std::unique_ptr<Item> item) {
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(item));
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<Item>> idle_;
};

}  // namespace gs
