#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "cuda/runtime/resources.hpp"

namespace gs::cuda {

// Device memory that may be dropped while queued kernels still use it.
//
// The driver's own free waits for the whole context, and an event after each run would stop runs
// from overlapping. So dropped blocks are only listed. When enough have gathered, one event goes
// behind all of the context's work, and once it is done they are handed out again.
//
// Threads may share it. It must outlive its blocks, and its context must be current.
class MemoryPool {
 public:
  using Block = std::shared_ptr<std::byte>;  // at an address on the device

  MemoryPool(CUcontext context, bool has_stream_ordered_allocator);

  Block take(size_t bytes);

  // For work on `stream`, or behind it. A large one goes back to the driver, in stream order.
  Block take_for_picture(size_t bytes, CUstream stream);

  // Moves dropped blocks a step towards reuse. No stream of the context may be capturing.
  void reclaim();

 private:
  struct Allocation {
    DeviceMemory memory;
    size_t bytes;
  };
  using List = std::list<Allocation>;

  DeviceMemory allocate(size_t bytes);
  void free_in_stream_order(CUdeviceptr address) noexcept;

  CUcontext context_;
  bool frees_in_stream_order_;
  Stream freeing_stream_;
  Event before_freeing_;

  std::mutex mutex_;
  List taken_;
  List dropped_;
  size_t dropped_bytes_ = 0;
  List fenced_;
  Event fence_;  // only one, because the driver blocks when a few dozen are pending
  List idle_;
};

inline CUdeviceptr address_of(const MemoryPool::Block& block) {
  return reinterpret_cast<CUdeviceptr>(block.get());
}

}  // namespace gs::cuda
