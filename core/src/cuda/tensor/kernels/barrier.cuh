// A barrier in shared memory. Its phases end, one after another, when enough threads have arrived.
#pragma once

#include "cuda/device/shared.cuh"

namespace gs::cuda {

// The later instruction sleeps.
#if __CUDA_ARCH__ >= 900
#define GS_ASK_BARRIER "mbarrier.try_wait"
#else
#define GS_ASK_BARRIER "mbarrier.test_wait"
#endif

class Barrier {
 public:
  GS_INLINE explicit Barrier(int offset) : address_(shared_address(offset)) {}

  GS_INLINE uint32_t address() const { return address_; }

  // By one thread. The thread block must synchronise before any other uses it.
  GS_INLINE void set_up(int arrivals) const {
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(address_), "r"(arrivals) : "memory");
  }

  GS_INLINE void arrive() const {
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(address_) : "memory");
  }

  // By a whole warp. It tells only odd phases from even ones, so the one before must be over.
  GS_INLINE void await(unsigned phase) const {
    uint32_t is_over;
    do {
      asm volatile("{ .reg .pred is_over; " GS_ASK_BARRIER
                   ".parity.shared.b64 is_over, [%1], %2;"
                   "  selp.u32 %0, 1, 0, is_over; }"
                   : "=r"(is_over)
                   : "r"(address_), "r"(phase % 2)
                   : "memory");
    } while (!__all_sync(~0U, is_over));
  }

 private:
  uint32_t address_;
};

}  // namespace gs::cuda
