#pragma once

#include <cstddef>
#include <functional>
#include <gpuscale/gpuscale.hpp>
#include <vector>

#include "base/av.hpp"
#include "device/device_list.hpp"

namespace gpuscale::cli {

// Memory for frames, used again once nothing refers to it. FFmpeg's own pools hold one size, refuse
// more than about 2^28 pixels, and on a GPU refuse grey and some subsamplings.
// One thread takes frames, and any may free them, even after the pool has gone.
class FramePool {
 public:
  // On a GPU host memory is pinned. On the CPU `cuda_device` is null, and all memory is ordinary.
  // Both devices must outlive the pool. `wait` returns when no queued work uses its frames.
  FramePool(const SharedDevice& device, AVBufferRef* cuda_device, gpuscale_memory memory,
            std::function<void()> wait)
      : device_(device), cuda_device_(cuda_device), memory_(memory), wait_(std::move(wait)) {}

  // No queued work may use the frames that it has made.
  void clear() { buffers_.clear(); }

  // Gives its planes to a frame that has only a software format and a size. Each has room for an
  // even number of rows. A CUDA frame from here suits our own code, but not FFmpeg's.
  void fill(AVFrame& frame);

  Frame take(AVPixelFormat layout, int width, int height);

  // Whether it is such a CUDA frame.
  static bool is_own_on_gpu(const AVFrame& frame);

  static size_t bytes_of(const gpuscale_image& picture);

 private:
  const AVBufferRef& find_buffer(size_t bytes);
  [[nodiscard]] BufferRef allocate(size_t bytes) const;

  const SharedDevice& device_;
  AVBufferRef* cuda_device_;
  gpuscale_memory memory_;
  std::function<void()> wait_;
  std::vector<BufferRef> buffers_;
};

}  // namespace gpuscale::cli
