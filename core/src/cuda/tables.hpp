#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "cuda/resources.hpp"

namespace gs::cuda {

// Gathers a plan's constant arrays, so that they take one allocation and one copy.
class TableUpload {
 public:
  // `on_device` is set by finish(), and must not move until then. With no elements it is left
  // alone.
  template <class Range, class Element>
  void add(const Range& range, const Element*& on_device) {
    const std::span<const Element> elements(range);
    if (elements.empty()) return;
    const size_t offset = append(std::as_bytes(elements));
    link_.emplace_back([offset, &on_device](CUdeviceptr base) {
      on_device = reinterpret_cast<const Element*>(base + offset);
    });
  }

  // The tables are in place, for any stream, when this returns.
  DeviceMemory finish(CUcontext context) const;

 private:
  size_t append(std::span<const std::byte> bytes);

  std::vector<std::byte> bytes_;
  std::vector<std::function<void(CUdeviceptr)>> link_;
};

}  // namespace gs::cuda
