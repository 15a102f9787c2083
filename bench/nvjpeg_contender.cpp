#include "jpeg_rig.hpp"

#ifdef GPUSCALE_BENCH_NVJPEG

#include <nvjpeg.h>

#include <memory>

namespace gpuscale::bench {
namespace {

// The batched call, with one host thread and the default flags.
class Nvjpeg {
 public:
  Nvjpeg(const JpegRig& rig, NvjpegBackend backend) : stream_(rig.stream.get()) {
    for (size_t index = 0; index < rig.files.size(); ++index) {
      files_.push_back(rig.files[index].data());
      sizes_.push_back(rig.files[index].size());
      images_.push_back({{static_cast<uint8_t*>(rig.frames[index].data[0])},
                         {static_cast<size_t>(rig.frames[index].pitch[0])}});
    }
    nvjpegHandle_t handle = nullptr;
    check(nvjpegCreateEx(
        backend == NvjpegBackend::kEngines ? NVJPEG_BACKEND_HARDWARE : NVJPEG_BACKEND_GPU_HYBRID,
        nullptr, nullptr, NVJPEG_FLAGS_DEFAULT, &handle));
    handle_.reset(handle);
    nvjpegJpegState_t state = nullptr;
    check(nvjpegJpegStateCreate(handle, &state));
    state_.reset(state);
    check(nvjpegDecodeBatchedInitialize(handle, state, static_cast<int>(files_.size()), 1,
                                        NVJPEG_OUTPUT_RGBI));
  }

  void decode() {
    check(nvjpegDecodeBatched(handle_.get(), state_.get(), files_.data(), sizes_.data(),
                              images_.data(), stream_));
  }

 private:
  static void check(nvjpegStatus_t status) {
    if (status != NVJPEG_STATUS_SUCCESS)
      throw std::runtime_error("nvJPEG status " + std::to_string(status));
  }

  cudaStream_t stream_;
  std::vector<const uint8_t*> files_;
  std::vector<size_t> sizes_;
  std::vector<nvjpegImage_t> images_;
  std::unique_ptr<nvjpegHandle, decltype(&nvjpegDestroy)> handle_{nullptr, nvjpegDestroy};
  std::unique_ptr<nvjpegJpegState, decltype(&nvjpegJpegStateDestroy)> state_{
      nullptr, nvjpegJpegStateDestroy};
};

}  // namespace

BatchDecode nvjpeg_contender(const JpegRig& rig, NvjpegBackend backend) {
  return [decoder = std::make_shared<Nvjpeg>(rig, backend)] { decoder->decode(); };
}

}  // namespace gpuscale::bench

#else

namespace gpuscale::bench {

BatchDecode nvjpeg_contender(const JpegRig& /*rig*/, NvjpegBackend /*backend*/) { return {}; }

}  // namespace gpuscale::bench

#endif
