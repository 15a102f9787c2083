// Thread block clusters. From sm_90 on, a few thread blocks run at once and can read each other's
// shared memory. In any other launch, each thread block is a cluster of one.
#pragma once

#include <cstdint>

#include "base/inline.hpp"

namespace gs::cuda {

// Only where this is more than 1 may a kernel use the barrier, or load from its cluster.
GS_INLINE unsigned blocks_in_cluster() {
#if __CUDA_ARCH__ >= 900
  return __clusterSizeInBlocks();
#else
  return 1;
#endif
}

GS_INLINE unsigned rank_in_cluster() {
#if __CUDA_ARCH__ >= 900
  return __clusterRelativeBlockRank();
#else
  return 0;
#endif
}

// The two halves of a barrier for all the cluster's threads.
GS_INLINE void arrive_in_cluster() {
#if __CUDA_ARCH__ >= 900
  __cluster_barrier_arrive();
#endif
}

GS_INLINE void wait_for_cluster() {
#if __CUDA_ARCH__ >= 900
  __cluster_barrier_wait();
#endif
}

// From the shared memory of the thread block with that rank, which must not have ended.
GS_INLINE float4 load_from_cluster([[maybe_unused]] uint32_t address,
                                   [[maybe_unused]] unsigned rank) {
  float4 value{};
#if __CUDA_ARCH__ >= 900
  asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(rank));
  asm volatile("ld.shared::cluster.v4.f32 {%0, %1, %2, %3}, [%4];"
               : "=f"(value.x), "=f"(value.y), "=f"(value.z), "=f"(value.w)
               : "r"(address)
               : "memory");
#endif
  return value;
}

}  // namespace gs::cuda
