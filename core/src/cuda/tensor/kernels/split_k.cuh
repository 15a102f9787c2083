// Split-K: several warps each take a slice of the source rows for one group of output rows, and
// this adds up their sums. At a large ratio shared memory has room for the windows of only a few
// groups, which would otherwise leave most warps idle.
#pragma once

#include "cuda/tensor/kernels/barrier.cuh"
#include "cuda/tensor/kernels/products.cuh"

namespace gs::cuda {

constexpr bool kHasSplitK = __CUDA_ARCH__ >= 10 * kLeastArchitectureForSplitK;

GS_INLINE Barrier split_k_barrier(int index) {
  return Barrier(kSchedulerBytes + index * sizeof(uint64_t));
}

// Before the scheduler starts.
GS_INLINE void set_up_split_k(const SplitK& split_k) {
  if (split_k.count == 1) return;
#pragma unroll 1
  for (int index = threadIdx.x; index < kSplitKBarriers; index += blockDim.x)
    split_k_barrier(index).set_up((index % 2 == 0 ? split_k.count - 1 : 1) * kWarpSize);
}

// True for the last slice, whose `tiles` then hold the total. The scheduler has handed out the
// others before it, so it cannot wait in vain. The order of the additions is always the same.
template <int kGroups, int kChannels, class Scheduler>
GS_INLINE bool reduce_split_k(const SplitK& split_k, const Scheduler& scheduler,
                              MmaTile (&tiles)[kGroups][kChannels]) {
  constexpr int kSums = 2 * kGroups * kChannels;
  const auto sums = [&](int index) -> float(&)[4] {
    return tiles[index / 2 / kChannels][index / 2 % kChannels].halves[index % 2].at;
  };
  const Task& task = scheduler.task();
  const int others = split_k.count - 1;
  const int reduction = scheduler.buffer_index() * kMaxSplitRowGroups + task.reduction;
  const Barrier written = split_k_barrier(2 * reduction);
  const Barrier read = split_k_barrier(2 * reduction + 1);
  const auto slot = [&](int slice, int index) -> float4& {
    const int place =
        ((task.reduction * others + slice) * kSums + index) * kWarpSize + thread_in_warp();
    return static_cast<float4*>(
        __cvta_shared_to_generic(scheduler.buffer_address() + split_k.offset))[place];
  };

  if (task.slice < others) {
    // The scheduler's own count of releases is relaxed, and so does not order the slots' uses.
    if (scheduler.use() > 0) read.await(scheduler.use() - 1);
#pragma unroll
    for (int index = 0; index < kSums; ++index)
      slot(task.slice, index) = {sums(index)[0], sums(index)[1], sums(index)[2], sums(index)[3]};
    written.arrive();
    return false;
  }
  written.await(scheduler.use());
#pragma unroll 1
  for (int slice = 0; slice < others; ++slice) {
#pragma unroll
    for (int index = 0; index < kSums; ++index) {
      const float4 other = slot(slice, index);
      sums(index)[0] += other.x;
      sums(index)[1] += other.y;
      sums(index)[2] += other.z;
      sums(index)[3] += other.w;
    }
  }
  read.arrive();
  return true;
}

}  // namespace gs::cuda
