#pragma once

#include <gpuscale/gpuscale.hpp>
#include <memory>
#include <optional>

#include "device/device_list.hpp"
#include "device/frame_pool.hpp"

namespace gpuscale::cli {

// What one thread keeps from frame to frame and from file to file: a stream, a JPEG decoder and
// memory. So once it has seen a kind of picture, it allocates nothing on the device for it.
class ThreadResources {
 public:
  // The device must outlive the resources and their frames.
  ThreadResources(const SharedDevice& device, Options options);

  // For a thread that will have little use for a stream. Making one can wait for all of the GPU's
  // work.
  ThreadResources(const SharedDevice& device, Options options,
                  std::shared_ptr<const Stream> stream);

  ~ThreadResources();
  ThreadResources(const ThreadResources&) = delete;
  ThreadResources& operator=(const ThreadResources&) = delete;

  [[nodiscard]] const SharedDevice& device() const { return device_; }

  [[nodiscard]] CUstream_st* stream() const { return stream_->handle(); }

  // FFmpeg's view of the stream. Null on the CPU.
  [[nodiscard]] AVBufferRef* cuda_device() const { return cuda_device_.get(); }

  // A device that works on the calling thread alone, for steps that stay on the host.
  const Device& serial_cpu();

  JpegDecoder& jpeg_decoder();
  FramePool& decoded_frames() { return decoded_; }
  FramePool& host_frames() { return pinned_; }
  FramePool& scaled_frames() { return scaled_; }

  // For other threads to use. No queued work may still need them.
  void give_back_device_frames();

  // Queues the copy of a frame to where its encoder reads it: a frame of `nvenc_frames`, or pinned
  // memory if that is null. On the CPU the result shares the frame's pixels.
  Frame copy_for_encoder(const AVFrame& scaled, AVBufferRef* nvenc_frames);

  // The same to pinned memory, and it waits.
  Frame download(const AVFrame& frame);

  // Sleeps until all that was queued is done.
  void wait();

 private:
  const SharedDevice& device_;
  Options options_;
  std::shared_ptr<const Stream> stream_;
  std::optional<Event> done_;
  BufferRef cuda_device_;
  FramePool decoded_;
  FramePool scaled_;
  FramePool pinned_;
  std::optional<Device> serial_cpu_;
  std::unique_ptr<JpegDecoder> jpeg_decoder_;
};

}  // namespace gpuscale::cli
