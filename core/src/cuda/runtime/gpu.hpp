#pragma once

#include <map>
#include <mutex>
#include <string>

#include "cuda/launch/launch.hpp"
#include "cuda/runtime/resources.hpp"

namespace gs::cuda {

CUdevice device_at(int index);
int attribute_of(CUdevice device, CUdevice_attribute attribute);
std::string name_of(CUdevice device);

// A context that is either borrowed or the device's primary one.
class Context {
 public:
  explicit Context(CUcontext borrowed);
  explicit Context(CUdevice device);
  ~Context();
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  CUcontext get() const { return context_; }
  CUdevice device() const { return device_; }

 private:
  CUcontext context_ = nullptr;
  CUdevice device_ = 0;
  bool retained_ = false;
};

// For a kernel that takes one struct. Its context must be current.
void launch(CUfunction function, const LaunchShape& shape, const void* params, CUstream stream);

// One context with its kernels.
class Gpu {
 public:
  template <class ContextSource>
  explicit Gpu(ContextSource source) : context_(source) {
    load_kernel_table();
  }

  CUcontext context() const { return context_.get(); }
  CUdevice device() const { return context_.device(); }
  const GpuProperties& properties() const { return properties_; }

  // The context must be current for both.

  void launch(const Launch& launch, const void* params, CUstream stream) const {
    cuda::launch(functions_[launch.kernel], launch.shape, params, stream);
  }

  // The first from each fatbin waits for all work in the context.
  CUfunction load_kernel(const void* fatbin, const char* name) const;

 private:
  // All at once, because loading later would make a plan wait.
  void load_kernel_table();

  Context context_;
  mutable std::mutex modules_mutex_;
  mutable std::map<const void*, Module> modules_;  // by fatbin
  GpuProperties properties_;
  CUfunction functions_[kKernelCount] = {};
};

}  // namespace gs::cuda
