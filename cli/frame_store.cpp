#include "frame_store.hpp"

#include <ffnvcodec/dynlink_loader.h>

extern "C" {
#include "ffmpeg/cuda_frames.h"
}

#include <gpuscale/gpuscale.hpp>
#include <vector>

namespace gpuscale::cli {
namespace {

constexpr size_t kPitchAlignment = 128;

size_t pitch_of(const gpuscale_plane_size& plane) {
  return FFALIGN(plane.row_bytes, kPitchAlignment);
}

size_t bytes_of(const gpuscale_plane_size& plane) {
  return pitch_of(plane) * FFALIGN(plane.rows, size_t{2});
}

template <class Call>
bool succeeds_in(const CudaFunctions& driver, CUcontext context, const Call& call) {
  if (driver.cuCtxPushCurrent(context) != CUDA_SUCCESS) return false;
  const bool succeeded = call() == CUDA_SUCCESS;
  return driver.cuCtxPopCurrent(&context) == CUDA_SUCCESS && succeeded;
}

std::shared_ptr<uint8_t[]> allocate_on_device(CUcontext context, size_t bytes) {
  CudaFunctions* loaded = nullptr;
  if (cuda_load_functions(&loaded, nullptr) != 0) throw AvError("cannot load the CUDA driver");
  const std::shared_ptr<CudaFunctions> driver = Owned<CudaFunctions, cuda_free_functions>(loaded);

  CUdeviceptr address = 0;
  if (!succeeds_in(*driver, context, [&] { return driver->cuMemAlloc(&address, bytes); })) {
    throw AvError("the GPU has no room for a picture of " + std::to_string(bytes) + " bytes");
  }
  return {reinterpret_cast<uint8_t*>(address), [driver, context, address](uint8_t*) {
            succeeds_in(*driver, context, [&] { return driver->cuMemFree(address); });
          }};
}

// The frames context is never initialised: it only tells the scaler the format and the device.
void label_as_cuda(AVFrame& frame, AVBufferRef* cuda_device) {
  frame.hw_frames_ctx = allocated(av_hwframe_ctx_alloc(cuda_device));
  auto& label = *reinterpret_cast<AVHWFramesContext*>(frame.hw_frames_ctx->data);
  label.sw_format = static_cast<AVPixelFormat>(frame.format);
  frame.format = label.format = AV_PIX_FMT_CUDA;
}

}  // namespace

void FrameStore::lend(AVFrame& frame) {
  const std::vector<gpuscale_plane_size> planes = plane_sizes(gpuscale_av_describe(&frame));
  size_t bytes = 0;
  for (const gpuscale_plane_size& plane : planes) bytes += bytes_of(plane);
  if (bytes > capacity_) {
    capacity_ = 0;
    memory_.reset();
    memory_ = cuda_device_ != nullptr
                  ? allocate_on_device(gpuscale_av_cuda_device_context(cuda_device_), bytes)
                  : std::make_unique_for_overwrite<uint8_t[]>(bytes);
    capacity_ = bytes;
  }

  uint8_t* next = memory_.get();
  for (size_t plane = 0; plane < planes.size(); ++plane) {
    frame.data[plane] = next;
    frame.linesize[plane] = static_cast<int>(pitch_of(planes[plane]));
    next += bytes_of(planes[plane]);
  }
  if (cuda_device_ != nullptr) label_as_cuda(frame, cuda_device_);
}

}  // namespace gpuscale::cli
