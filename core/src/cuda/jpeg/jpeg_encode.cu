#include "cuda/jpeg/step_kernel.cuh"
#include "jpeg/encode/steps/steps.hpp"

namespace gs::jpeg::encode {
GS_FOR_EACH_JPEG_ENCODE_STEP(GS_STEP_KERNEL)
}  // namespace gs::jpeg::encode
