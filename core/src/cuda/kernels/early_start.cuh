// From sm_90 on, a kernel starts while the one before it in the stream is still running. Until
// wait_for_earlier_work() it must not touch what that one may read or write.
#pragma once

#include "base/inline.hpp"

namespace gs::cuda {

GS_INLINE void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

GS_INLINE void wait_for_earlier_work() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

}  // namespace gs::cuda
