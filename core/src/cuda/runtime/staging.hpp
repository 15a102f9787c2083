// Carries host frames to the GPU and back.
#pragma once

#include <vector>

#include "cuda/runtime/resources.hpp"
#include "image/image.hpp"

namespace gs::cuda {

// Whether kernels reach this host memory by its own address.
bool is_mapped(std::span<const uint8_t> host);

// The twin in device memory of one host frame at a time. A frame that the GPU cannot reach by
// itself goes through a pinned buffer. The buffers only grow.
class StagedFrame {
 public:
  // Returns the twin of `host`.
  Frame prepare(CUcontext context, const Image& image, const Frame& host, CUstream stream);

  // The host frame is in use until wait() returns.
  void upload(CUstream stream) const;

  // Returns when the host frame is filled.
  void download(CUstream stream) const;

  // Returns when the stream has done all that is queued on it.
  void wait(CUstream stream) const;

 private:
  // Rows of a plane that travel together. The host copies one slice while the bus carries another.
  struct Slice {
    int plane;
    int top;
    PlaneShape shape;

    PlaneView in(const Frame& frame) const;
  };

  void cut_into_slices(const Image& image);
  void copy_on_host(const Slice& slice, const Frame& from, const Frame& to) const;
  void enqueue(const Slice& slice, bool is_upload, CUstream stream) const;

  Frame host_;
  Frame pinned_;  // `host_` itself, if that is pinned
  Frame device_;
  size_t bytes_ = 0;
  bool is_direct_ = false;
  std::vector<Slice> slices_;
  std::vector<Event> events_;  // at least one for each slice

  size_t pinned_capacity_ = 0;
  size_t device_capacity_ = 0;
  PinnedMemory pinned_memory_;
  DeviceMemory device_memory_;
};

struct Staging {
  StagedFrame source;
  StagedFrame output;
};

}  // namespace gs::cuda
