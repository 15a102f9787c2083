#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>

namespace gpuscale::cli {

// What is free of one block of memory.
class FreeRanges {
 public:
  explicit FreeRanges(size_t bytes) : ranges_{{0, bytes}} {}

  // Returns the offset of the first place that has room.
  std::optional<size_t> take(size_t bytes) {
    const auto range =
        std::ranges::find_if(ranges_, [&](const auto& each) { return each.second >= bytes; });
    if (range == ranges_.end()) return std::nullopt;
    const size_t offset = range->first + (range->second -= bytes);
    if (range->second == 0) ranges_.erase(range);
    return offset;
  }

  void give_back(size_t offset, size_t bytes) {
    const auto own = ranges_.emplace(offset, bytes).first;
    join_next(own);
    if (own != ranges_.begin()) join_next(std::prev(own));
  }

 private:
  using Ranges = std::map<size_t, size_t>;  // from the offset to the length

  void join_next(Ranges::iterator range) {
    const auto next = std::next(range);
    if (next == ranges_.end() || next->first != range->first + range->second) return;
    range->second += next->second;
    ranges_.erase(next);
  }

  Ranges ranges_;
};

}  // namespace gpuscale::cli
