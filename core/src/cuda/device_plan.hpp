#pragma once

#include <memory>

#include "cuda/gpu.hpp"
#include "plan/backend.hpp"

namespace gs::cuda {

// A whole plan between two device frames. The context must be current to make it and to run it.
std::unique_ptr<Runner> make_device_plan(const Gpu& gpu, const Plan& plan, PathChoice choice);

}  // namespace gs::cuda
