#include "cuda/jpeg/step_kernel.cuh"
#include "jpeg/steps/steps.hpp"

namespace gs::jpeg {
GS_FOR_EACH_JPEG_STEP(GS_STEP_KERNEL)
}  // namespace gs::jpeg
