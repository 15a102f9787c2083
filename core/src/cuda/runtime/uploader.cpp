#include "cuda/runtime/uploader.hpp"

#include <algorithm>
#include <bit>

#include "cuda/runtime/capture.hpp"

namespace gs::cuda {

Uploader::Buffer& Uploader::claim(size_t bytes) {
  constexpr size_t kLeastBytes = 256 << 10;
  const std::lock_guard lock(mutex_);
  auto buffer = std::ranges::find_if(buffers_, [&](const Buffer& each) {
    return !each.is_being_filled && each.bytes >= bytes && is_done(each.is_free);
  });
  if (buffer == buffers_.end()) {
    bytes = std::max(std::bit_ceil(bytes), kLeastBytes);
    buffer =
        buffers_.insert(buffer, {allocate_pinned(context_, bytes), bytes, make_event(context_)});
  }
  buffer->is_being_filled = true;
  return *buffer;
}

// After a failure the buffer stays claimed, because nothing tells when a copy has left it.
void Uploader::enqueue(CUdeviceptr to, size_t bytes, const Fill& fill) {
  Buffer& buffer = claim(bytes);
  fill(static_cast<std::byte*>(buffer.memory.get()), to);
  check(driver().cuMemcpyHtoDAsync(to, buffer.memory.get(), bytes, stream()), "upload the weights");
  record(buffer.is_free, stream());
  const std::lock_guard lock(mutex_);
  buffer.is_being_filled = false;
}

DeviceTables::DeviceTables(MemoryPool& pool, Uploader& uploader, size_t bytes,
                           const Uploader::Fill& fill)
    : memory_(pool.take(bytes)), arrival_(make_event(uploader.context())) {
  uploader.enqueue(address(), bytes, fill);
  record(arrival_, uploader.stream());
}

void DeviceTables::queue_wait_for_upload(CUstream stream) const {
  const RelaxedCaptureScope relaxed;
  if (is_done(arrival_)) {
    have_arrived_.store(true, std::memory_order_relaxed);
  } else {
    queue_behind_external(arrival_, stream);
  }
}

}  // namespace gs::cuda
