#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "av.hpp"

namespace gpuscale::cli {

// Memory for one picture at a time, on the device if there is one. FFmpeg's own allocators refuse
// more than about 2^28 pixels, and its CUDA pools refuse grey and some subsamplings.
class FrameStore {
 public:
  // `cuda_device` may be null. It must outlive the store.
  explicit FrameStore(AVBufferRef* cuda_device) : cuda_device_(cuda_device) {}

  // Gives a frame that has only a software format and a size its planes, until the next call. Each
  // has room for an even number of rows. A CUDA frame from here suits our scaler, but not FFmpeg.
  void lend(AVFrame& frame);

 private:
  AVBufferRef* cuda_device_;
  std::shared_ptr<uint8_t[]> memory_;
  size_t capacity_ = 0;
};

}  // namespace gpuscale::cli
