#include "device/frame_pool.hpp"

extern "C" {
#include <libavutil/hwcontext.h>
}

#include <algorithm>
#include <climits>
#include <string>
#include <tuple>

namespace gpuscale::cli {
namespace {

size_t pitch_of(const gpuscale_plane_size& plane) {
  constexpr size_t kAlignment = 128;
  return FFALIGN(plane.row_bytes, kAlignment);
}

// Encoders read whole blocks, and a little beyond.
size_t room_for(const gpuscale_plane_size& plane) {
  constexpr size_t kBlockRows = 32;
  return pitch_of(plane) * FFALIGN(plane.rows + 1, kBlockRows);
}

// The frames context is never initialised: it only tells the format, the device and the stream.
void label_as_cuda(AVFrame& frame, AVBufferRef* cuda_device) {
  frame.hw_frames_ctx = allocated(av_hwframe_ctx_alloc(cuda_device));
  auto& label = *reinterpret_cast<AVHWFramesContext*>(frame.hw_frames_ctx->data);
  label.sw_format = static_cast<AVPixelFormat>(frame.format);
  frame.format = label.format = AV_PIX_FMT_CUDA;
}

BufferRef as_buffer(std::shared_ptr<uint8_t> memory, size_t bytes) {
  using Holder = std::shared_ptr<uint8_t>;
  auto holder = std::make_unique<Holder>(std::move(memory));
  const auto destroy = [](void* held, uint8_t* /*data*/) { delete static_cast<Holder*>(held); };
  BufferRef buffer(allocated(av_buffer_create(holder->get(), bytes, destroy, holder.get(), 0)));
  std::ignore = holder.release();
  return buffer;
}

}  // namespace

void FramePool::fill(AVFrame& frame) {
  const gpuscale_image picture = gpuscale_av_describe(&frame);
  frame.buf[0] = allocated(av_buffer_ref(&find_buffer(bytes_of(picture))));
  uint8_t* next = frame.buf[0]->data;
  int index = 0;
  for (const gpuscale_plane_size& plane : plane_sizes(picture)) {
    frame.data[index] = next;
    frame.linesize[index++] = static_cast<int>(pitch_of(plane));
    next += room_for(plane);
  }
  if (cuda_device_ != nullptr && memory_ == GPUSCALE_MEMORY_DEVICE)
    label_as_cuda(frame, cuda_device_);
}

Frame FramePool::take(AVPixelFormat layout, int width, int height) {
  Frame frame = make_frame();
  frame->format = layout;
  frame->width = width;
  frame->height = height;
  fill(*frame);
  return frame;
}

bool FramePool::is_own_on_gpu(const AVFrame& frame) {
  return frame.hw_frames_ctx != nullptr &&
         reinterpret_cast<const AVHWFramesContext*>(frame.hw_frames_ctx->data)->width == 0;
}

size_t FramePool::bytes_of(const gpuscale_image& picture) {
  size_t bytes = 0;
  for (const gpuscale_plane_size& plane : plane_sizes(picture)) bytes += room_for(plane);
  return bytes;
}

// An idle buffer that is too small is replaced, so there are hardly more than were in use at once.
const AVBufferRef& FramePool::find_buffer(size_t bytes) {
  BufferRef* too_small = nullptr;
  for (BufferRef& buffer : buffers_) {
    if (av_buffer_get_ref_count(buffer.get()) != 1) continue;
    if (buffer->size >= bytes) return *buffer;
    if (too_small == nullptr || buffer->size > (*too_small)->size) too_small = &buffer;
  }
  if (too_small == nullptr) return *buffers_.emplace_back(allocate(bytes));
  wait_();
  *too_small = allocate(bytes);
  return **too_small;
}

BufferRef FramePool::allocate(size_t bytes) const {
  if (cuda_device_ == nullptr) {
    if (bytes <= INT_MAX) return BufferRef(allocated(av_buffer_alloc(bytes)));
    throw AvError("a frame would take " + std::to_string(bytes >> 20) +
                  " MiB, and the limit is 2 GiB");
  }
  return as_buffer(device_.allocate(memory_, bytes), bytes);
}

}  // namespace gpuscale::cli
