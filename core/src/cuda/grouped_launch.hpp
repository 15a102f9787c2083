// Runs the plans of many small pictures in a few launches.
#pragma once

#include <span>

#include "backend/backend.hpp"
#include "cuda/runtime/gpu.hpp"

namespace gs::cuda {

// Runs that have the same kernel share a launch, and the others go one by one. All their plans must
// be in the context of `gpu`.
void run_grouped(const Gpu& gpu, std::span<const Run> runs, CUstream stream);

}  // namespace gs::cuda
