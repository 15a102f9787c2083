#pragma once

#include <algorithm>

#include "cuda/runtime/gpu.hpp"
#include "jpeg/step_layout.hpp"

#define GS_STEP_KERNEL_NAME(Step) "jpeg_" #Step,

namespace gs::cuda {

// The kernels of a row of steps.
class StepKernels {
 public:
  StepKernels(const Gpu& gpu, const void* fatbin, std::span<const char* const> names)
      : has_dependent_launch_(gpu.properties().has_dependent_launch()) {
    const ContextScope scope(gpu.context());
    for (const char* name : names) kernels_.push_back(gpu.load_kernel(fatbin, name));
  }

  void launch(const jpeg::StepLayout& layout, CUstream stream, size_t first = 0,
              size_t end = SIZE_MAX) const {
    // A step reads its task before it waits, so the first must not be a dependent launch.
    bool is_dependent = false;
    for (size_t step = first; step < std::min(end, kernels_.size()); ++step) {
      const jpeg::StepLaunch& work = layout.launches()[step];
      if (work.thread_blocks == 0) continue;
      cuda::launch(kernels_[step],
                   {.grid_x = work.thread_blocks,
                    .threads = jpeg::kThreadBlockSize,
                    .is_dependent = is_dependent},
                   &work.params, stream);
      is_dependent = has_dependent_launch_;
    }
  }

 private:
  std::vector<CUfunction> kernels_;
  bool has_dependent_launch_;
};

}  // namespace gs::cuda
