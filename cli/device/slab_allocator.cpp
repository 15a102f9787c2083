#include "device/slab_allocator.hpp"

#include <algorithm>
#include <deque>
#include <mutex>
#include <string>

#include "base/av.hpp"
#include "device/free_ranges.hpp"

namespace gpuscale::cli {

struct SlabAllocator::Slabs {
  struct Slab {
    std::shared_ptr<uint8_t> memory;
    FreeRanges free;
  };

  std::mutex mutex;
  std::deque<Slab> all;
  size_t bytes = 0;
};

SlabAllocator::SlabAllocator(const Device& gpu, gpuscale_memory memory, size_t largest_slab)
    : gpu_(gpu), memory_(memory), largest_slab_(largest_slab), slabs_(std::make_shared<Slabs>()) {}

std::shared_ptr<uint8_t> SlabAllocator::take(size_t bytes) {
  constexpr size_t kAlignment = 256;
  bytes = FFALIGN(bytes, kAlignment);
  if (bytes > largest_slab_) return allocate(bytes);

  std::unique_lock lock(slabs_->mutex);
  for (size_t index = 0;; ++index) {
    if (index == slabs_->all.size()) {
      size_t size = std::min(std::max(slabs_->bytes / 2, bytes), largest_slab_);
      std::shared_ptr<uint8_t> memory;
      try {
        memory = allocate(size);
      } catch (const AvError&) {
        memory = allocate(size = bytes);
      }
      slabs_->all.push_back({memory, FreeRanges(size)});
      slabs_->bytes += size;
    }
    Slabs::Slab& slab = slabs_->all[index];
    const std::optional<size_t> offset = slab.free.take(bytes);
    if (!offset) continue;
    lock.unlock();
    return {slab.memory.get() + *offset, [slabs = slabs_, &slab, at = *offset, bytes](uint8_t*) {
              const std::scoped_lock giving_back(slabs->mutex);
              slab.free.give_back(at, bytes);
            }};
  }
}

std::shared_ptr<uint8_t> SlabAllocator::allocate(size_t bytes) const {
  gpuscale_buffer* made = nullptr;
  if (gpuscale_buffer_create(gpu_.get(), memory_, bytes, &made) != GPUSCALE_OK) {
    const std::string kind = memory_ == GPUSCALE_MEMORY_DEVICE ? "device" : "pinned";
    throw AvError("cannot allocate " + kind + " memory: " + gpuscale_last_error());
  }
  return {std::shared_ptr<gpuscale_buffer>(made, gpuscale_buffer_destroy),
          static_cast<uint8_t*>(gpuscale_buffer_data(made))};
}

}  // namespace gpuscale::cli
