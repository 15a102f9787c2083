#pragma once

#include <functional>

#include "cuda/runtime/memory_pool.hpp"

namespace gs::cuda {

// Device memory that one call's kernels use and the next call's overwrite. There are as many as
// streams have used at once. Threads may share this, and its context must be current.
class Workspaces {
 public:
  Workspaces(CUcontext context, MemoryPool& pool) : context_(context), pool_(pool) {}

  // `enqueue` is given the memory, and queues work on `stream` that uses it.
  void lend(size_t bytes, CUstream stream, const std::function<void(std::byte*)>& enqueue);

 private:
  struct Workspace {
    MemoryPool::Block memory;
    size_t bytes = 0;
    Event is_free;
    CUstream last_stream = nullptr;
  };

  std::list<Workspace> claim(CUstream stream);

  CUcontext context_;
  MemoryPool& pool_;
  std::mutex mutex_;
  std::list<Workspace> unclaimed_;
  std::list<MemoryPool::Block> in_graphs_;  // which may be launched at any time
};

}  // namespace gs::cuda
