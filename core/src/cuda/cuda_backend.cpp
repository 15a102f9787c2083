#include "cuda/cuda_backend.hpp"

#include "base/error.hpp"
#include "cuda/blend/blend_launch.hpp"
#include "cuda/device_batch.hpp"
#include "cuda/device_plan.hpp"
#include "cuda/jpeg/decoder.hpp"
#include "cuda/jpeg/encoder.hpp"
#include "cuda/runtime/capture.hpp"
#include "cuda/runtime/copy.hpp"

namespace gs::cuda {
namespace {

// A driver's handle that keeps its context alive.
template <class Owner>
struct Held {
  std::shared_ptr<DeviceState> device;
  Owner owner;
};

template <class Pointee, class Owner>
std::shared_ptr<Pointee> hold(const std::shared_ptr<DeviceState>& device, Owner owner) {
  auto* const handle = reinterpret_cast<Pointee*>(owner.get());
  return {std::make_shared<Held<Owner>>(Held<Owner>{device, std::move(owner)}), handle};
}

class CudaEvent final : public StreamEvent {
 public:
  explicit CudaEvent(std::shared_ptr<DeviceState> device)
      : device_(std::move(device)), event_(make_event(context())) {}

  void record(CUstream stream) override {
    const ContextScope scope(context());
    cuda::record(event_, stream);
  }

  bool is_done() const override {
    const ContextScope scope(context());
    return cuda::is_done(event_);
  }

  void wait() const override {
    const ContextScope scope(context());
    sleep_until_done(event_);
  }

  void queue_wait(CUstream stream) const override {
    const ContextScope scope(context());
    queue_behind(event_, stream);
  }

 private:
  CUcontext context() const { return device_->gpu.context(); }

  std::shared_ptr<DeviceState> device_;
  Event event_;
};

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(std::shared_ptr<DeviceState> device) : device_(std::move(device)) {}

  CUcontext context() const override { return device_->gpu.context(); }

  std::unique_ptr<Runner> prepare(Plan plan, PathChoice path) const override {
    return std::make_unique<DevicePlan>(device_, plan, path);
  }

  std::unique_ptr<BatchKind> prepare_batch(const Plan& specimen) const override {
    return make_batch_kind(device_, specimen);
  }

  void run_batch(std::span<const BatchItem> items, CUstream stream) const override {
    cuda::run_batch(*device_, items, stream);
  }

  void blend(const Blend& blend, CUstream stream) const override {
    const ContextScope scope(context());
    device_->gpu.launch(blend_launch(blend), &blend, stream);
  }

  bool is_capturing(CUstream stream) const override {
    const ContextScope scope(context());
    return cuda::is_capturing(stream);
  }

  void reclaim_memory() const override {
    const ContextScope scope(context());
    const RelaxedCaptureScope relaxed;
    device_->pool.reclaim();
  }

  std::unique_ptr<jpeg::Decoder> make_jpeg_decoder(const Options& options) const override {
    return cuda::make_jpeg_decoder({device_, &device_->gpu}, options);
  }

  std::unique_ptr<jpeg::encode::Encoder> make_jpeg_encoder(const Options& options) const override {
    return cuda::make_jpeg_encoder({device_, &device_->gpu}, options);
  }

  std::shared_ptr<void> allocate(size_t bytes, bool on_device) const override {
    return on_device ? hold<void>(device_, allocate_on_device(context(), bytes))
                     : hold<void>(device_, allocate_pinned(context(), bytes));
  }

  std::shared_ptr<void> borrow(size_t bytes) const override {
    const ContextScope scope(context());
    device_->pool.reclaim();
    return hold<void>(device_, device_->pool.take(bytes));
  }

  void copy(const Image& image, const Frame& from, const Frame& to,
            CUstream stream) const override {
    const ContextScope scope(context());
    for (int plane = 0; plane < image.plane_count(); ++plane) {
      const PlaneShape shape = image.plane_shape(plane);
      enqueue_copy({from.planes[plane], from.on_device}, {to.planes[plane], to.on_device},
                   shape.row_bytes(), shape.height, stream);
    }
  }

  uint64_t free_device_bytes() const override {
    const ContextScope scope(context());
    size_t free = 0;
    size_t total = 0;
    check(driver().cuMemGetInfo(&free, &total), "query the GPU's memory");
    return free;
  }

  void push_context() const override {
    check(driver().cuCtxPushCurrent(context()), "enter the CUDA context");
  }

  void pop_context() const override {
    CUcontext popped = nullptr;
    check(driver().cuCtxPopCurrent(&popped), "leave the CUDA context");
  }

  std::shared_ptr<CUstream_st> create_stream() const override {
    return hold<CUstream_st>(device_, make_stream(context()));
  }

  std::unique_ptr<StreamEvent> create_event() const override {
    return std::make_unique<CudaEvent>(device_);
  }

 private:
  std::shared_ptr<DeviceState> device_;
};

}  // namespace

int gpu_count() {
  int count = 0;
  check(driver().cuDeviceGetCount(&count), "count the GPUs");
  if (count == 0) throw no_device("the NVIDIA driver found no GPU");
  return count;
}

gpuscale_gpu_info describe_gpu(int index) {
  const CUdevice device = device_at(index);
  gpuscale_gpu_info info{};
  name_of(device).copy(info.name, sizeof info.name - 1);
  size_t memory = 0;
  check(driver().cuDeviceTotalMem(&memory, device), "query the GPU's memory");
  info.memory_bytes = memory;
  info.compute_major = attribute_of(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  info.compute_minor = attribute_of(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  check(driver().cuDriverGetVersion(&info.driver_cuda_version), "read the driver's version");
  return info;
}

void make_waits_sleep(int index) {
  check(driver().cuDevicePrimaryCtxSetFlags(device_at(index), CU_CTX_SCHED_BLOCKING_SYNC),
        "set how CUDA waits");
}

std::unique_ptr<Backend> open_backend(int index) {
  return std::make_unique<CudaBackend>(std::make_shared<DeviceState>(device_at(index)));
}

std::unique_ptr<Backend> wrap_backend(CUcontext context, std::optional<int> index) {
  auto device = std::make_shared<DeviceState>(context);
  if (index && (*index >= gpu_count() || device_at(*index) != device->gpu.device())) {
    throw invalid_argument("device=", *index, " is not the GPU that holds the frames");
  }
  return std::make_unique<CudaBackend>(std::move(device));
}

}  // namespace gs::cuda
