#include "device/thread_resources.hpp"

extern "C" {
#include "ffmpeg/cuda_frames.h"
}

#include <utility>

#include "base/layouts.hpp"

namespace gpuscale::cli {
namespace {

BufferRef share_with_ffmpeg(const Device& gpu, const Stream& stream) {
  AVBufferRef* shared = nullptr;
  check(gpuscale_av_cuda_device(gpu.context(), stream.handle(), &shared),
        "cannot share the GPU with FFmpeg");
  return BufferRef(shared);
}

}  // namespace

ThreadResources::ThreadResources(const SharedDevice& device, Options options)
    : ThreadResources(device, std::move(options), std::make_shared<Stream>(device)) {}

ThreadResources::ThreadResources(const SharedDevice& device, Options options,
                                 std::shared_ptr<const Stream> stream)
    : device_(device),
      options_(std::move(options)),
      stream_(std::move(stream)),
      cuda_device_(device.is_gpu() ? share_with_ffmpeg(device, *stream_) : nullptr),
      decoded_(device, cuda_device(), GPUSCALE_MEMORY_DEVICE, [this] { wait(); }),
      scaled_(device, cuda_device(), GPUSCALE_MEMORY_DEVICE, [this] { wait(); }),
      pinned_(device, cuda_device(), GPUSCALE_MEMORY_HOST, [this] { wait(); }) {}

// Other threads get the frames' memory next.
ThreadResources::~ThreadResources() {
  try {
    wait();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a GPU that has failed does no
                                     // more work
  }
}

void ThreadResources::give_back_device_frames() {
  if (!device_.is_gpu()) return;
  decoded_.clear();
  scaled_.clear();
}

JpegDecoder& ThreadResources::jpeg_decoder() {
  if (!jpeg_decoder_) {
    // A decoder's threads share out a batch, and this one gets one picture at a time.
    jpeg_decoder_ = std::make_unique<JpegDecoder>(device_, Options(options_).set("threads", "1"));
  }
  return *jpeg_decoder_;
}

const Device& ThreadResources::serial_cpu() {
  if (!serial_cpu_) serial_cpu_.emplace(Options{{"backend", "cpu"}, {"threads", "1"}});
  return *serial_cpu_;
}

Frame ThreadResources::copy_for_encoder(const AVFrame& scaled, AVBufferRef* nvenc_frames) {
  if (!device_.is_gpu()) return copy_of(scaled);
  Frame copy;
  if (nvenc_frames != nullptr) {
    copy = make_frame();
    check(gpuscale_av_cuda_frame(copy.get(), nvenc_frames, scaled.width, scaled.height),
          "cannot allocate a frame for NVENC");
  } else {
    copy = pinned_.take(layout_of(scaled), scaled.width, scaled.height);
  }
  check(av_frame_copy_props(copy.get(), &scaled), "cannot copy a frame");
  device_.copy(gpuscale_av_describe(&scaled), gpuscale_av_locate(&scaled),
               gpuscale_av_locate(copy.get()), stream_->handle());
  return copy;
}

Frame ThreadResources::download(const AVFrame& frame) {
  Frame copy = copy_for_encoder(frame, nullptr);
  wait();
  return copy;
}

void ThreadResources::wait() {
  if (!done_) done_.emplace(device_);
  done_->record(stream_->handle());
  done_->wait();
}

}  // namespace gpuscale::cli
