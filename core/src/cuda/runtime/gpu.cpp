#include "cuda/runtime/gpu.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/error.hpp"
#include "cuda/runtime/fatbins.hpp"

namespace gs::cuda {
namespace {

void check_driver_version() {
  int version = 0;
  check(driver().cuDriverGetVersion(&version), "read the driver's version");
  constexpr int kFirstWithLargeParameters = 12010;  // which batches pass
  const int needed = std::max(CUDA_VERSION / 1000 * 1000, kFirstWithLargeParameters);
  if (version < needed) {
    throw no_device("the NVIDIA driver is too old: it runs CUDA ", version / 1000, ".",
                    version % 1000 / 10, ", and this build needs CUDA ", needed / 1000, ".",
                    needed % 1000 / 10);
  }
}

const void* fatbin_of(KernelFamily family) {
  constexpr const void* kFatbins[] = {gs_fill_kernels,   gs_blend_kernels,   gs_measure_kernels,
                                      gs_pillow_kernels, gs_general_kernels, gs_planes_kernels,
                                      gs_pixels_kernels, gs_rows_kernels};
  return kFatbins[static_cast<int>(family)];
}

Module load_module(const Context& context, const void* fatbin) {
  return {context.get(), "load the kernels", [&](CUmodule* module) {
            const CUresult result = driver().cuModuleLoadData(module, fatbin);
            if (result != CUDA_ERROR_NO_BINARY_FOR_GPU) return result;
            const CUdevice device = context.device();
            throw no_device("this build has no kernels for the ", name_of(device),
                            ", of compute capability ",
                            attribute_of(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR), ".",
                            attribute_of(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
          }};
}

// The variable lets one GPU run the plans of those that have less.
int shared_bytes_of(CUdevice device) {
  constexpr long kLeastKib = 64;
  const int own = attribute_of(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  const char* held = std::getenv("GPUSCALE_SHARED_KIB");
  if (held == nullptr) return own;
  const long kib = std::max(std::strtol(held, nullptr, 10), kLeastKib);
  return kib < own >> 10 ? static_cast<int>(kib << 10) : own;
}

CUlaunchConfig config_of(const LaunchShape& shape) {
  return {shape.grid_x,
          shape.grid_y,
          shape.grid_z,
          shape.threads,
          1,
          1,
          shape.shared_bytes,
          nullptr,
          nullptr,
          0};
}

// A small GPU, or a slice of one, has too few multiprocessors together for the largest clusters.
int cluster_blocks_of(CUfunction function, KernelId kernel, const GpuProperties& gpu) {
  if (!gpu.has_clusters()) return 1;
  const CUlaunchConfig config =
      config_of({.grid_x = 1,
                 .threads = static_cast<unsigned>(kKernels[kernel].warps * kWarpSize),
                 .shared_bytes = static_cast<unsigned>(gpu.dynamic_shared_bytes(kernel))});
  int blocks = 0;
  check(driver().cuOccupancyMaxPotentialClusterSize(&blocks, function, &config), "query a kernel");
  return std::max(blocks, 1);
}

}  // namespace

CUdevice device_at(int index) {
  int count = 0;
  check(driver().cuDeviceGetCount(&count), "count the GPUs");
  if (index < 0 || index >= count) {
    throw no_device("there is no GPU with device index ", index, ": this machine has ", count);
  }
  CUdevice device = 0;
  check(driver().cuDeviceGet(&device, index), "find the GPU");
  return device;
}

int attribute_of(CUdevice device, CUdevice_attribute attribute) {
  int value = 0;
  check(driver().cuDeviceGetAttribute(&value, attribute, device), "query the GPU");
  return value;
}

std::string name_of(CUdevice device) {
  char name[sizeof gpuscale_gpu_info::name] = {};
  check(driver().cuDeviceGetName(name, sizeof name - 1, device), "read the GPU's name");
  return name;
}

Context::Context(CUcontext borrowed) : context_(borrowed) {
  const ContextScope scope(borrowed);
  check(driver().cuCtxGetDevice(&device_), "find the context's GPU");
}

Context::Context(CUdevice device) : device_(device), retained_(true) {
  check(driver().cuDevicePrimaryCtxRetain(&context_, device), "create a CUDA context");
}

Context::~Context() {
  if (retained_) driver().cuDevicePrimaryCtxRelease(device_);
}

void launch(CUfunction function, const LaunchShape& shape, const void* params, CUstream stream) {
  CUlaunchAttribute attributes[2] = {};
  CUlaunchAttribute* next = attributes;
  if (shape.is_dependent) {
    next->id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
    next++->value.programmaticStreamSerializationAllowed = 1;
  }
  if (shape.cluster_blocks > 1) {
    next->id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
    next++->value.clusterDim = {shape.cluster_blocks, 1, 1};
  }
  CUlaunchConfig config = config_of(shape);
  config.hStream = stream;
  config.attrs = attributes;
  config.numAttrs = static_cast<unsigned>(next - attributes);
  void* arguments[] = {const_cast<void*>(params)};
  check(driver().cuLaunchKernelEx(&config, function, arguments, nullptr), "launch a kernel");
}

void Gpu::load_kernel_table() {
  check_driver_version();
  const ContextScope scope(context());
  check(driver().cuFuncGetAttribute(&properties_.architecture, CU_FUNC_ATTRIBUTE_PTX_VERSION,
                                    load_kernel(gs_general_kernels, "general")),
        "query a kernel");
  properties_.multiprocessors = attribute_of(device(), CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  properties_.shared_bytes = shared_bytes_of(device());

  for (KernelId id = 0; id < kKernelCount; ++id) {
    const KernelVariant& variant = kKernels[id];
    functions_[id] = load_kernel(fatbin_of(variant.family), variant.name);
    if (!variant.uses_tensor_cores()) continue;
    check(
        driver().cuFuncSetAttribute(functions_[id], CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                    properties_.dynamic_shared_bytes(id)),
        "allow a kernel its shared memory");
  }
  constexpr KernelId kClustered = kernel_named("rows");
  properties_.cluster_blocks = cluster_blocks_of(functions_[kClustered], kClustered, properties_);
}

CUfunction Gpu::load_kernel(const void* fatbin, const char* name) const {
  const std::lock_guard lock(modules_mutex_);
  Module& module = modules_[fatbin];
  if (module.get() == nullptr) module = load_module(context_, fatbin);
  CUfunction function = nullptr;
  check(driver().cuModuleGetFunction(&function, module.get(), name), "load a kernel");
  return function;
}

}  // namespace gs::cuda
