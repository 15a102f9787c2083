#pragma once

#include <climits>

#include "cuda/runtime/driver.hpp"
#include "image/samples.hpp"

namespace gs::cuda {

struct CopySide {
  PlaneView plane;
  bool on_device;
};

// Rows at any pitch. A context must be current.
inline void enqueue_copy(const CopySide& from, const CopySide& to, size_t row_bytes, int rows,
                         CUstream stream) {
  const auto suits_driver = [&](const CopySide& side) {
    return side.plane.pitch >= static_cast<ptrdiff_t>(row_bytes) && side.plane.pitch <= INT_MAX;
  };
  const bool is_one_call = suits_driver(from) && suits_driver(to);
  for (int row = 0; row < (is_one_call ? 1 : rows); ++row) {
    // The type says which of the two addresses is read.
    CUDA_MEMCPY2D copy{};
    copy.srcMemoryType = from.on_device ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
    copy.srcHost = from.plane.row(row);
    copy.srcDevice = reinterpret_cast<CUdeviceptr>(copy.srcHost);
    copy.srcPitch = is_one_call ? from.plane.pitch : row_bytes;
    copy.dstMemoryType = to.on_device ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
    copy.dstHost = to.plane.row(row);
    copy.dstDevice = reinterpret_cast<CUdeviceptr>(copy.dstHost);
    copy.dstPitch = is_one_call ? to.plane.pitch : row_bytes;
    copy.WidthInBytes = row_bytes;
    copy.Height = is_one_call ? rows : 1;
    check(driver().cuMemcpy2DAsync(&copy, stream), "copy a frame");
  }
}

}  // namespace gs::cuda
