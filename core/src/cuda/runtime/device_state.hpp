#pragma once

#include "base/spares.hpp"
#include "cuda/runtime/gpu.hpp"
#include "cuda/runtime/staging.hpp"
#include "cuda/runtime/uploader.hpp"
#include "cuda/runtime/workspaces.hpp"

namespace gs::cuda {

// What a device and all that is made from it hold together.
struct DeviceState {
  template <class ContextSource>
  explicit DeviceState(ContextSource source)
      : gpu(source),
        pool(gpu.context(),
             attribute_of(gpu.device(), CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) != 0),
        uploader(gpu.context()),
        workspaces(gpu.context(), pool) {}

  // Queued kernels may still use the memory, and the streams that they are on may be gone.
  ~DeviceState() { release_in(gpu.context(), driver().cuCtxSynchronize); }

  DeviceState(const DeviceState&) = delete;
  DeviceState& operator=(const DeviceState&) = delete;

  Gpu gpu;
  MemoryPool pool;
  Uploader uploader;
  Workspaces workspaces;
  Spares<Staging> staging;
};

}  // namespace gs::cuda
