// The CUDA back end of a build that had no nvcc.
#include "base/error.hpp"
#include "cuda/cuda_backend.hpp"

namespace gs::cuda {
namespace {

Error not_built() { return no_device("this gpuscale was built without CUDA"); }

}  // namespace

int gpu_count() { throw not_built(); }

gpuscale_gpu_info describe_gpu(int /*index*/) { throw not_built(); }

void make_waits_sleep(int /*index*/) { throw not_built(); }

std::unique_ptr<Backend> open_backend(int /*index*/) { throw not_built(); }

std::unique_ptr<Backend> wrap_backend(CUctx_st* /*context*/, std::optional<int> /*index*/) {
  throw not_built();
}

}  // namespace gs::cuda
