#include "copy.hpp"

extern "C" __global__ void copy(const uint4* from, uint4* to, unsigned chunks) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
  using namespace gpuscale::bench;
  const unsigned first = blockIdx.x * kCopyThreads * kCopyChunksPerThread + threadIdx.x;
  uint4 held[kCopyChunksPerThread];
  for (unsigned i = 0, at = first; i < kCopyChunksPerThread; ++i, at += kCopyThreads) {
    if (at < chunks) held[i] = from[at];
  }
  for (unsigned i = 0, at = first; i < kCopyChunksPerThread; ++i, at += kCopyThreads) {
    if (at < chunks) to[at] = held[i];
  }
}
