#include "device/thread_resources.hpp"

extern "C" {
#include "ffmpeg/cuda_frames.h"
}

#include <utility>

#include "base/layouts.hpp"

namespace gpuscale::cli {

ThreadResources::ThreadResources(const SharedDevice& device, TypedOptions options)
    : device_(device),
      options_(std::move(options)),
      stream_(device.is_gpu() ? std::make_unique<Stream>(device.context()) : nullptr),
      decoded_(cuda_device(), FramePool::Place::kDevice),
      scaled_(cuda_device(), FramePool::Place::kDevice),
      pinned_(cuda_device(), FramePool::Place::kHost) {}

JpegDecoder& ThreadResources::jpeg_decoder() {
  if (!jpeg_decoder_) {
    // A decoder's threads share out a batch, and this one gets one picture at a time.
    jpeg_decoder_ = std::make_unique<JpegDecoder>(device_, parse(options_).set("threads", "1"));
  }
  return *jpeg_decoder_;
}

const Device& ThreadResources::serial_cpu() {
  if (!serial_cpu_) serial_cpu_.emplace(Options{{"backend", "cpu"}, {"threads", "1"}});
  return *serial_cpu_;
}

Frame ThreadResources::copy_for_encoder(const AVFrame& scaled, AVBufferRef* nvenc_frames) {
  if (!stream_) return copy_of(scaled);
  Frame copy;
  if (nvenc_frames != nullptr) {
    copy = make_frame();
    check(gpuscale_av_cuda_frame(copy.get(), nvenc_frames, scaled.width, scaled.height),
          "cannot allocate a frame for NVENC");
  } else {
    copy = pinned_.take(layout_of(scaled), scaled.width, scaled.height);
  }
  check(av_frame_copy_props(copy.get(), &scaled), "cannot copy a frame");
  stream_->copy(scaled, *copy);
  return copy;
}

void ThreadResources::wait() const {
  if (stream_) stream_->wait();
}

}  // namespace gpuscale::cli
