#pragma once

#include <cuda.h>

#include <cstddef>
#include <span>
#include <vector>

namespace gs::cuda {

// Gathers a stage's constant arrays, so that they take one allocation and one copy.
class Tables {
 public:
  static constexpr size_t kAlignment = 128;  // a cache line

  template <class Element>
  struct Table {
    size_t offset = 0;
    bool is_empty = true;
  };

  template <class Element>
  Table<Element> add(std::span<const Element> elements) {
    if (elements.empty()) return {};
    return {append(std::as_bytes(elements)), false};
  }

  // move_to() sets `on_device`, which must stay where it is until then. An empty table leaves it
  // alone.
  template <class Element>
  void link(Table<Element> table, const Element*& on_device) {
    if (!table.is_empty) links_.push_back({table.offset, static_cast<void*>(&on_device)});
  }

  template <class Range, class Element>
  void add(const Range& range, const Element*& on_device) {
    link(add(std::span<const Element>(range)), on_device);
  }

  // A multiple of kAlignment.
  size_t size() const { return bytes_.size(); }

  // Writes them to `staging`, for a copy to `on_device`, and keeps nothing.
  void move_to(std::byte* staging, CUdeviceptr on_device);

 private:
  struct Link {
    size_t offset;
    void* pointer;  // to a pointer
  };

  size_t append(std::span<const std::byte> bytes);

  std::vector<std::byte> bytes_;
  std::vector<Link> links_;
};

}  // namespace gs::cuda
