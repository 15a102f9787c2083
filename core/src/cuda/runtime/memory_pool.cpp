#include "cuda/runtime/memory_pool.hpp"

#include <algorithm>
#include <bit>

#include "base/arithmetic.hpp"

namespace gs::cuda {
namespace {

constexpr size_t kLeastBlockBytes = 64 << 10;
constexpr size_t kBytesWorthAFence = 8 << 20;

// The driver's stream-ordered allocator takes 10 ms to start, and at least 32 MiB.
constexpr size_t kLeastStreamOrderedBytes = 64 << 20;

// Four sizes to an octave, so that few kinds of block serve all plans.
size_t block_bytes_for(size_t bytes) {
  return round_up(bytes, std::max(std::bit_floor(bytes) / 4, kLeastBlockBytes));
}

}  // namespace

MemoryPool::MemoryPool(CUcontext context, bool has_stream_ordered_allocator)
    : context_(context),
      frees_in_stream_order_(has_stream_ordered_allocator && driver().cuCtxRecordEvent != nullptr),
      freeing_stream_(make_stream(context)),
      before_freeing_(make_event(context)),
      fence_(make_event(context)) {}

MemoryPool::Block MemoryPool::take(size_t bytes) {
  bytes = block_bytes_for(bytes);
  std::unique_lock lock(mutex_);
  const auto fit = std::ranges::find_if(idle_, [&](const Allocation& idle) {
    return idle.bytes >= bytes && idle.bytes <= 2 * bytes;
  });
  if (fit != idle_.end()) {
    taken_.splice(taken_.begin(), idle_, fit);
  } else {
    // The node comes first: freeing the memory, if there were none, would wait.
    List made(1);
    made.front() = {allocate(bytes), bytes};
    taken_.splice(taken_.begin(), made);
  }
  const auto taken = taken_.begin();
  lock.unlock();
  return {reinterpret_cast<std::byte*>(taken->memory.get()), [this, taken](std::byte*) {
            const std::lock_guard dropping(mutex_);
            dropped_bytes_ += taken->bytes;
            dropped_.splice(dropped_.end(), taken_, taken);
          }};
}

DeviceMemory MemoryPool::allocate(size_t bytes) {
  try {
    return allocate_on_device(context_, bytes);
  } catch (const Error& error) {
    const bool has_spares = !dropped_.empty() || !fenced_.empty() || !idle_.empty();
    if (error.status() != GPUSCALE_ERROR_OUT_OF_MEMORY || !has_spares) throw;
  }
  // Waiting is better than failing.
  check(driver().cuCtxSynchronize(), "finish the GPU's work");
  for (List* spares : {&dropped_, &fenced_, &idle_}) spares->clear();
  dropped_bytes_ = 0;
  return allocate_on_device(context_, bytes);
}

MemoryPool::Block MemoryPool::take_for_picture(size_t bytes, CUstream stream) {
  if (bytes < kLeastStreamOrderedBytes || !frees_in_stream_order_) return take(bytes);
  CUdeviceptr address = 0;
  check(driver().cuMemAllocAsync(&address, bytes, stream), "allocate device memory");
  return {reinterpret_cast<std::byte*>(address),
          [this, address](std::byte*) { free_in_stream_order(address); }};
}

void MemoryPool::free_in_stream_order(CUdeviceptr address) noexcept {
  release_in(context_, [&] {
    const std::lock_guard lock(mutex_);
    if (driver().cuCtxRecordEvent(context_, before_freeing_.get()) != CUDA_SUCCESS ||
        driver().cuStreamWaitEvent(freeing_stream_.get(), before_freeing_.get(), 0) !=
            CUDA_SUCCESS) {
      driver().cuCtxSynchronize();
    }
    driver().cuMemFreeAsync(address, freeing_stream_.get());
  });
}

void MemoryPool::reclaim() {
  const std::lock_guard lock(mutex_);
  if (!fenced_.empty() && is_done(fence_)) idle_.splice(idle_.end(), fenced_);
  if (!fenced_.empty() || dropped_bytes_ < kBytesWorthAFence) return;
  if (driver().cuCtxRecordEvent != nullptr) {
    check(driver().cuCtxRecordEvent(context_, fence_.get()), "record an event");
  } else {
    check(driver().cuCtxSynchronize(), "finish the GPU's work");
  }
  fenced_.swap(dropped_);
  dropped_bytes_ = 0;
}

}  // namespace gs::cuda
