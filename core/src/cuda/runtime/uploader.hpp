// Brings a plan's tables to the device, with no wait on the host.
#pragma once

#include <atomic>
#include <functional>

#include "cuda/runtime/memory_pool.hpp"

namespace gs::cuda {

// Threads may share it. Its context must be current.
class Uploader {
 public:
  // Writes the bytes to `staging`, knowing where they will be on the device.
  using Fill = std::function<void(std::byte* staging, CUdeviceptr on_device)>;

  explicit Uploader(CUcontext context) : context_(context), stream_(make_stream(context)) {}

  CUcontext context() const { return context_; }

  // Its own, so that an upload is not behind the frames in flight.
  CUstream stream() const { return stream_.get(); }

  void enqueue(CUdeviceptr to, size_t bytes, const Fill& fill);

 private:
  // Pinned, because a copy from ordinary memory can wait for other streams' copies.
  struct Buffer {
    PinnedMemory memory;
    size_t bytes = 0;
    Event is_free;
    bool is_being_filled = false;
  };

  Buffer& claim(size_t bytes);

  CUcontext context_;
  Stream stream_;
  std::mutex mutex_;
  std::list<Buffer> buffers_;
};

// Constant tables that are on the device, or on their way.
class DeviceTables {
 public:
  DeviceTables(MemoryPool& pool, Uploader& uploader, size_t bytes, const Uploader::Fill& fill);

  CUdeviceptr address() const { return address_of(memory_); }

  // Before work that reads them. It also goes behind all else that the uploader's stream had.
  void queue_wait(CUstream stream) const {
    if (!have_arrived_.load(std::memory_order_relaxed)) queue_wait_for_upload(stream);
  }

 private:
  void queue_wait_for_upload(CUstream stream) const;

  MemoryPool::Block memory_;
  Event arrival_;
  mutable std::atomic<bool> have_arrived_ = false;
};

}  // namespace gs::cuda
