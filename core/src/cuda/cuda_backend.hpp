// All that the API sees of CUDA. Without a usable GPU each of these throws, naming the cause.
#pragma once

#include <memory>
#include <optional>

#include "backend/backend.hpp"

namespace gs::cuda {

int gpu_count();
gpuscale_gpu_info describe_gpu(int index);
void make_waits_sleep(int index);

// In the GPU's primary context.
std::unique_ptr<Backend> open_backend(int index);

// In the caller's context, which must be on the GPU `index` if one is given.
std::unique_ptr<Backend> wrap_backend(CUctx_st* context, std::optional<int> index);

}  // namespace gs::cuda
