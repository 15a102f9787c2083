// From sm_90 on, a kernel starts while the one before it in the stream is still running.
#pragma once

#include "cuda/kernels/tensor_params.hpp"

namespace gs::cuda {

GS_INLINE void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

GS_INLINE void wait_for_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// The first of two launches lets the second start only once earlier work is done, so the second
// need not wait and the two run side by side. It waits at its end instead, to keep the stream's
// promise that everything before a finished kernel is finished too.
class Overlap {
 public:
  GS_INLINE explicit Overlap(Turn turn) : turn_(turn) {
    if (turn_ != Turn::kFirst) let_next_kernel_start();
  }

  // Until this, the kernel must not touch a frame.
  GS_INLINE void wait_for_frames() const {
    if (turn_ != Turn::kSecond) wait_for_previous_kernel();
    if (turn_ == Turn::kFirst) let_next_kernel_start();
  }

  GS_INLINE ~Overlap() {
    if (turn_ == Turn::kSecond && blockIdx.x == 0 && blockIdx.y == 0) wait_for_previous_kernel();
  }

 private:
  Turn turn_;
};

}  // namespace gs::cuda
