// Fetches a block's windows with the copy engine of sm_90 and later. A thread's own copies fill the
// queue that loads from shared memory go through too, so they cannot overlap with any work.
//
// All threads of a warp make each call together.
#pragma once

#include "cuda/kernels/products.cuh"

namespace gs::cuda {

#if __CUDA_ARCH__ >= 900

// Older toolkits know only the second spelling, which on sm_120 becomes a call into the driver.
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
#define GS_OWN_SHARED "shared::cta"
#else
#define GS_OWN_SHARED "shared::cluster"
#endif

// Room for all the windows of one block. Its bookkeeping lies at the start of shared memory.
class Buffer {
 public:
  GS_INLINE Buffer(int index, int buffer_bytes) : index_(index), offset_(index * buffer_bytes) {}

  GS_INLINE int offset() const { return offset_; }

  // The block must synchronise before any other warp uses it.
  GS_INLINE void set_up(int windows) const {
    if (!is_elected()) return;
    *leavers() = 0;
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier()), "r"(windows)
                 : "memory");
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  }

  GS_INLINE void fetch(const Window& window, int x, int y) const {
    if (!is_elected()) return;
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier()),
                 "r"(window.box_rows * window.shared.pitch)
                 : "memory");
    asm volatile(
        "cp.async.bulk.tensor.2d." GS_OWN_SHARED
        ".global.mbarrier::complete_tx::bytes "
        "[%0], [%1, {%2, %3}], [%4];" ::"r"(shared_address(offset_ + window.shared.offset)),
        "l"(&window.map), "r"(x), "r"(y), "r"(barrier())
        : "memory");
  }

  // Into the L2 cache, which is safe while earlier work may still write there.
  static GS_INLINE void prefetch(const Window& window, int x, int y) {
    if (!is_elected()) return;
    asm volatile("cp.async.bulk.prefetch.tensor.2d.L2.global [%0, {%1, %2}];" ::"l"(&window.map),
                 "r"(x), "r"(y));
  }

  // `use` counts its fillings, from 0.
  GS_INLINE void await(int use) const {
    uint32_t is_there;
    do {
      asm volatile(
          "{ .reg .pred is_there; mbarrier.try_wait.parity.shared::cta.b64 is_there, [%1], %2;"
          "  selp.u32 %0, 1, 0, is_there; }"
          : "=r"(is_there)
          : "r"(barrier()), "r"(use % 2)
          : "memory");
    } while (!__all_sync(~0U, is_there));
  }

  // True for the last warp of the block to be done with it.
  GS_INLINE bool leave() const {
    const unsigned last = blockDim.x / kWarpSize - 1;
    __syncwarp();
    __threadfence_block();
    return __any_sync(~0U, thread_in_warp() == 0 && atomicInc(leavers(), last) == last);
  }

 private:
  static constexpr int kBookBytes = 16;

  GS_INLINE uint32_t barrier() const { return shared_address(index_ * kBookBytes); }
  GS_INLINE unsigned* leavers() const {
    return reinterpret_cast<unsigned*>(shared_memory + index_ * kBookBytes + 8);
  }

  static GS_INLINE bool is_elected() {
    uint32_t is_it;
    asm volatile("{ .reg .pred is_it; elect.sync _|is_it, 0xFFFFFFFF; selp.u32 %0, 1, 0, is_it; }"
                 : "=r"(is_it));
    return is_it != 0;
  }

  int index_;
  int offset_;
};

// Where one block's windows lie in their planes. Thread i holds the i-th.
class Corners {
 public:
  GS_INLINE Corners(const Window* windows, int count, int block_x, int block_y)
      : windows_(windows),
        count_(count),
        held_(windows[min(thread_in_warp(), count - 1)], block_x, block_y) {}

  GS_INLINE void prefetch() const { each(Buffer::prefetch); }

  GS_INLINE void fetch_into(const Buffer& buffer) const {
    each([&](const Window& window, int x, int y) { buffer.fetch(window, x, y); });
  }

 private:
  template <class Action>
  GS_INLINE void each(Action action) const {
#pragma unroll 1
    for (int index = 0; index < count_; ++index) {
      action(windows_[index],
             __shfl_sync(~0U, held_.columns().first, index) >> windows_[index].element_shift,
             __shfl_sync(~0U, held_.rows().first, index));
    }
  }

  const Window* windows_;
  int count_;
  WindowCopy held_;
};

#endif

}  // namespace gs::cuda
