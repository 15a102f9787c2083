// The two ways to run a stage's passes between device frames. The context must be current for all
// of this.
#pragma once

#include <memory>

#include "cuda/gpu.hpp"
#include "plan/backend.hpp"

namespace gs::cuda {

std::unique_ptr<Runner> make_general_path(const Gpu& gpu, const Stage& stage);

// Throws GPUSCALE_ERROR_UNSUPPORTED, with the reason, for a stage that is beyond the tensor cores.
std::unique_ptr<Runner> make_tensor_path(const Gpu& gpu, const Stage& stage);

}  // namespace gs::cuda
