#include "api/boundary.hpp"
#include "api/handles.hpp"
#include "cpu/cores.hpp"
#include "cpu/cpu_backend.hpp"
#include "cuda/cuda_backend.hpp"

namespace gs {
namespace {

gpuscale_device open_device(const Options& options) {
  if (options.backend == BackendChoice::kCpu) return {cpu::open_backend(options.threads), {}};

  const int index = options.device.value_or(0);
  bool may_fall_back = options.backend == BackendChoice::kAuto && options.path == PathChoice::kAuto;
  try {
    // A wrong index among working GPUs is a mistake to report, not a lack of a GPU.
    if (index >= cuda::gpu_count()) may_fall_back = false;
    return {cuda::open_backend(index), {}};
  } catch (const Error& error) {
    if (!may_fall_back) throw;
    return {cpu::open_backend(options.threads), error.what()};
  }
}

}  // namespace
}  // namespace gs

int32_t gpuscale_core_count(void) {
  int32_t cores = 1;
  gs::guarded([&] { cores = gs::cpu::usable_cores(); });
  return cores;
}

gpuscale_status gpuscale_gpu_count(int32_t* count) {
  return gs::guarded([&] {
    gs::required(count, "count") = 0;
    *count = gs::cuda::gpu_count();
  });
}

gpuscale_status gpuscale_gpu_describe(int32_t index, gpuscale_gpu_info* info) {
  return gs::guarded([&] {
    gs::shared_size(info, "info");
    gs::write_sized(gs::cuda::describe_gpu(index), info, "info");
  });
}

gpuscale_status gpuscale_gpu_make_waits_sleep(int32_t index) {
  return gs::guarded([&] { gs::cuda::make_waits_sleep(index); });
}

gpuscale_status gpuscale_device_open(const gpuscale_options* options, gpuscale_device** device) {
  return gs::guarded([&] {
    auto& result = gs::cleared(device, "device");
    result = new gpuscale_device(gs::open_device(gs::checked_options(options)));
  });
}

gpuscale_status gpuscale_device_wrap(CUctx_st* context, const gpuscale_options* options,
                                     gpuscale_device** device) {
  return gs::guarded([&] {
    auto& result = gs::cleared(device, "device");
    const gs::Options& checked = gs::checked_options(options);
    if (context == nullptr) throw gs::invalid_argument("context is NULL");
    if (checked.backend == gs::BackendChoice::kCpu) {
      throw gs::invalid_argument("backend=cpu cannot work on frames in GPU memory");
    }
    result = new gpuscale_device{gs::cuda::wrap_backend(context, checked.device), {}};
  });
}

void gpuscale_device_destroy(gpuscale_device* device) { delete device; }

gpuscale_backend gpuscale_device_backend(const gpuscale_device* device) {
  return gpuscale_device_context(device) != nullptr ? GPUSCALE_BACKEND_CUDA : GPUSCALE_BACKEND_CPU;
}

CUctx_st* gpuscale_device_context(const gpuscale_device* device) {
  return device != nullptr ? device->backend->context() : nullptr;
}

const char* gpuscale_device_fallback_reason(const gpuscale_device* device) {
  if (device == nullptr || device->fallback_reason.empty()) return nullptr;
  return device->fallback_reason.c_str();
}
