// The buffers of one sub-batch of JPEGs at a time.
#pragma once

#include <array>
#include <memory>

#include "cuda/runtime/resources.hpp"
#include "jpeg/step_layout.hpp"

namespace gs::cuda {

class SubBatchMemory {
 public:
  // Pinning takes half a millisecond a mebibyte, and holds up the launches of all threads. So a
  // larger upload than `largest_pinned_upload` is from ordinary memory.
  explicit SubBatchMemory(CUcontext context, size_t largest_pinned_upload = SIZE_MAX)
      : context_(context), largest_pinned_upload_(largest_pinned_upload) {}

  // Calls make(jpeg::Allocate), and again with more memory if its layout does not fit.
  template <class Make>
  auto lay_out(const Make& make) {
    for (;; make_room()) {
      if (auto layout = make(hand_out()); has_room()) return layout;
    }
  }

  // For after each batch. Gives back large buffers that many in a row have had little use for.
  void trim();

  // If so, upload() waits for its stream.
  bool has_ordinary_upload() const {
    return region(jpeg::Zone::kUpload).used > largest_pinned_upload_;
  }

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

  using Regions = std::array<Region, jpeg::kZones>;

  jpeg::Allocate hand_out();
  bool fits() const;
  bool has_room() const;
  void make_room();
  void grow();
  uintptr_t upload_on_host() const;
  void allocate(Regions grown, bool pins_upload);
  void forget();
  void release();
  size_t total(size_t Region::*size) const;
  const Region& region(jpeg::Zone zone) const { return regions_[static_cast<int>(zone)]; }

  CUcontext context_;
  size_t largest_pinned_upload_;
  bool hands_out_ordinary_ = false;
  Regions regions_;
  size_t most_used_ = 0;   // since trim()
  int small_batches_ = 0;  // in a row
  PinnedMemory pinned_;
  size_t pinned_upload_bytes_ = 0;
  std::unique_ptr<uint8_t[]> ordinary_;  // if there is any, as much as the upload's capacity
  DeviceMemory device_;
  std::vector<std::pair<DeviceMemory, PinnedMemory>> outgrown_;
  size_t outgrown_bytes_ = 0;
};

}  // namespace gs::cuda
