#pragma once

#include <map>
#include <mutex>
#include <string>

#include "cuda/resources.hpp"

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

// A kernel that takes one struct, and how to launch it.
struct Launch {
  CUfunction function = nullptr;
  unsigned blocks_across = 0;
  unsigned blocks_down = 0;
  unsigned threads = 0;
  unsigned shared_bytes = 0;
  bool starts_early = false;  // the kernel waits for earlier work by itself

  void operator()(const void* params, CUstream stream) const;
};

// One context with its kernels, which are loaded when they are first asked for.
class Gpu {
 public:
  template <class ContextSource>
  explicit Gpu(ContextSource source) : context_(source) {
    find_architecture();
  }

  CUcontext context() const { return context_.get(); }
  CUdevice device() const { return context_.device(); }
  int attribute(CUdevice_attribute which) const { return attribute_of(device(), which); }

  // These go by the code that was loaded, which may be for an older GPU than this one.
  bool has_tensor_kernels() const { return architecture_ >= 80; }
  bool has_copy_engine() const { return architecture_ >= 90; }
  bool kernels_can_start_early() const { return architecture_ >= 90; }

  // The context must be current.
  CUfunction kernel(const void* fatbin, const std::string& name) const;

 private:
  void find_architecture();

  Context context_;
  mutable std::mutex modules_mutex_;
  mutable std::map<const void*, Module> modules_;  // by fatbin
  int architecture_ = 0;
};

}  // namespace gs::cuda
