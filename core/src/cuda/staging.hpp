// Carries host frames to the GPU and back through pinned memory.
#pragma once

#include "cuda/resources.hpp"
#include "image/image.hpp"

namespace gs::cuda {

// A twin pair of buffers, pinned and on the device, for one frame at a time. They only grow.
class StagedFrame {
 public:
  // Lays the buffers out for `image`, and returns the frame in device memory.
  Frame prepare(CUcontext context, const Image& image);

  // `host` is free again when this returns.
  void upload(const Frame& host, CUstream stream) const;

  // Sleeps until `host` is filled.
  void download(const Frame& host, CUstream stream) const;

  // Sleeps until the stream is done with the buffers.
  void wait(CUstream stream) const { sleep_until_done(stream, event_); }

 private:
  Image image_;
  size_t bytes_ = 0;
  size_t capacity_ = 0;
  PinnedMemory pinned_;
  DeviceMemory device_;
  Event event_;
};

struct Staging {
  StagedFrame source;
  StagedFrame output;
};

}  // namespace gs::cuda
