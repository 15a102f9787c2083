// Owners of the driver's handles. Each remembers its context, so any thread may release it.
#pragma once

#include <utility>

#include "base/error.hpp"
#include "cuda/runtime/driver.hpp"

namespace gs::cuda {

// Makes a context current for a scope.
class ContextScope {
 public:
  explicit ContextScope(CUcontext context) {
    check(driver().cuCtxPushCurrent(context), "enter the CUDA context");
  }
  ~ContextScope() {
    CUcontext popped = nullptr;
    driver().cuCtxPopCurrent(&popped);  // fails only on an empty stack
  }
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
};

// For destructors. They have no way to report a failure, and a broken context frees all it holds.
template <class Release>
void release_in(CUcontext context, Release release) noexcept {
  if (driver().cuCtxPushCurrent(context) != CUDA_SUCCESS) return;
  release();
  driver().cuCtxPopCurrent(&context);
}

template <class Handle, CUresult (*Driver::*kRelease)(Handle)>
class Owned {
 public:
  Owned() = default;

  // `create` fills in the handle, and returns the driver's result.
  template <class Create>
  Owned(CUcontext context, const char* action, Create create) : context_(context) {
    const ContextScope scope(context);
    check(create(&handle_), action);
  }

  Owned(Owned&& other) noexcept { *this = std::move(other); }
  Owned& operator=(Owned&& other) noexcept {
    std::swap(context_, other.context_);
    std::swap(handle_, other.handle_);
    return *this;
  }

  ~Owned() {
    if (handle_) release_in(context_, [&] { (driver().*kRelease)(handle_); });
  }

  Handle get() const { return handle_; }

 private:
  CUcontext context_ = nullptr;
  Handle handle_{};
};

using DeviceMemory = Owned<CUdeviceptr, &Driver::cuMemFree>;
using PinnedMemory = Owned<void*, &Driver::cuMemFreeHost>;
using Module = Owned<CUmodule, &Driver::cuModuleUnload>;
using Stream = Owned<CUstream, &Driver::cuStreamDestroy>;
using Event = Owned<CUevent, &Driver::cuEventDestroy>;

inline DeviceMemory allocate_on_device(CUcontext context, size_t bytes) {
  return {context, "allocate device memory",
          [&](CUdeviceptr* memory) { return driver().cuMemAlloc(memory, bytes); }};
}

inline PinnedMemory allocate_pinned(CUcontext context, size_t bytes) {
  return {context, "allocate pinned host memory", [&](void** memory) {
            const CUresult result = driver().cuMemAllocHost(memory, bytes);
            if (result != CUDA_ERROR_OUT_OF_MEMORY) return result;
            throw Error(GPUSCALE_ERROR_OUT_OF_MEMORY, "the host is out of pinned memory");
          }};
}

// Waiting for it sleeps, whatever the context's own habit.
inline Event make_event(CUcontext context) {
  return {context, "create an event", [](CUevent* event) {
            return driver().cuEventCreate(event, CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING);
          }};
}

// It does not wait for the default stream.
inline Stream make_stream(CUcontext context) {
  return {context, "create a stream",
          [](CUstream* stream) { return driver().cuStreamCreate(stream, CU_STREAM_NON_BLOCKING); }};
}

// `bytes` is a multiple of 4.
inline void clear_on_device(CUdeviceptr memory, size_t bytes, CUstream stream) {
  if (bytes == 0) return;
  check(driver().cuMemsetD32Async(memory, 0, bytes / 4, stream), "clear device memory");
}

inline void record(const Event& event, CUstream stream) {
  check(driver().cuEventRecord(event.get(), stream), "record an event");
}

inline bool is_done(const Event& event) {
  const CUresult result = driver().cuEventQuery(event.get());
  if (result != CUDA_ERROR_NOT_READY) check(result, "ask after the GPU's work");
  return result == CUDA_SUCCESS;
}

inline void sleep_until_done(const Event& event) {
  check(driver().cuEventSynchronize(event.get()), "finish the GPU's work");
}

inline void queue_behind(const Event& event, CUstream stream) {
  check(driver().cuStreamWaitEvent(stream, event.get(), 0), "queue behind an event");
}

}  // namespace gs::cuda
