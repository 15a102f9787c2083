// The buffers of one sub-batch of JPEGs at a time.
#pragma once

#include <array>

#include "cuda/runtime/resources.hpp"
#include "jpeg/step_layout.hpp"

namespace gs::cuda {

class SubBatchMemory {
 public:
  explicit SubBatchMemory(CUcontext context) : context_(context) {}

  // Calls make(jpeg::Allocate), and again with more memory if its layout does not fit.
  template <class Make>
  auto lay_out(const Make& make) {
    for (;; grow()) {
      if (auto layout = make(hand_out()); has_room()) return layout;
    }
  }

  // For after each batch. Gives back large buffers that several in a row have had little use for.
  void trim();

  void clear(CUstream stream) const;
  void upload(CUstream stream) const;
  void download(CUstream stream) const;

 private:
  static constexpr size_t kAlignment = 128;

  // Not null even before there is memory, because a layout does arithmetic on them.
  struct Region {
    size_t used = 0;
    size_t capacity = 0;
    uintptr_t host = kAlignment;
    CUdeviceptr device = kAlignment;
  };

  jpeg::Allocate hand_out();
  bool has_room() const;
  void grow();
  void release();
  size_t total(size_t Region::*size) const;
  const Region& region(jpeg::Zone zone) const { return regions_[static_cast<int>(zone)]; }

  CUcontext context_;
  std::array<Region, jpeg::kZones> regions_;
  size_t most_used_ = 0;   // since trim()
  int small_batches_ = 0;  // in a row
  PinnedMemory pinned_;
  DeviceMemory device_;
  std::vector<std::pair<DeviceMemory, PinnedMemory>> outgrown_;
};

}  // namespace gs::cuda
