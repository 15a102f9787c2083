#pragma once

#include <cstddef>
#include <cstdint>
#include <gpuscale/gpuscale.hpp>
#include <memory>

namespace gpuscale::cli {

// Each call for memory on a GPU holds up the launches of all threads. So this cuts its pieces from
// a few large slabs, which it keeps. Threads may share it, and the pieces may outlive it.
class SlabAllocator {
 public:
  // The device must outlive it.
  SlabAllocator(const Device& gpu, gpuscale_memory memory, size_t largest_slab);

  // No queued work may use a piece when it is dropped.
  std::shared_ptr<uint8_t> take(size_t bytes);

 private:
  struct Slabs;

  [[nodiscard]] std::shared_ptr<uint8_t> allocate(size_t bytes) const;

  const Device& gpu_;
  gpuscale_memory memory_;
  size_t largest_slab_;
  std::shared_ptr<Slabs> slabs_;
};

}  // namespace gpuscale::cli
