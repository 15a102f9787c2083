#include "cuda/staging.hpp"

#include <cstring>

#include "base/arithmetic.hpp"

namespace gs::cuda {
namespace {

constexpr int kSectorBytes = 32;

size_t pitch_of(const PlaneShape& shape) { return round_up(shape.row_bytes(), kSectorBytes); }

size_t bytes_of(const PlaneShape& shape) { return pitch_of(shape) * shape.height; }

void copy_frame(const Image& image, const Frame& from, const Frame& to) {
  for (int plane = 0; plane < image.plane_count(); ++plane) {
    const PlaneShape shape = image.shape(plane);
    for (int y = 0; y < shape.height; ++y) {
      std::memcpy(to.planes[plane].row(y), from.planes[plane].row(y), shape.row_bytes());
    }
  }
}

}  // namespace

Frame StagedFrame::prepare(CUcontext context, const Image& image) {
  image_ = image;
  bytes_ = 0;
  for (int plane = 0; plane < image.plane_count(); ++plane) bytes_ += bytes_of(image.shape(plane));
  if (bytes_ > capacity_) {
    capacity_ = 0;
    device_ = {};
    pinned_ = {};
    device_ = allocate_on_device(context, bytes_);
    pinned_ = allocate_pinned(context, bytes_);
    event_ = make_event(context);
    capacity_ = bytes_;
  }
  Frame frame = frame_at(reinterpret_cast<void*>(device_.get()));
  frame.on_device = true;
  return frame;
}

Frame StagedFrame::frame_at(void* base) const {
  Frame frame;
  auto* data = static_cast<uint8_t*>(base);
  for (int plane = 0; plane < image_.plane_count(); ++plane) {
    frame.planes[plane] = {data, static_cast<ptrdiff_t>(pitch_of(image_.shape(plane)))};
    data += bytes_of(image_.shape(plane));
  }
  return frame;
}

void StagedFrame::upload(const Frame& host, CUstream stream) const {
  copy_frame(image_, host, frame_at(pinned_.get()));
  check(driver().cuMemcpyHtoDAsync(device_.get(), pinned_.get(), bytes_, stream), "upload a frame");
}

void StagedFrame::download(const Frame& host, CUstream stream) const {
  check(driver().cuMemcpyDtoHAsync(pinned_.get(), device_.get(), bytes_, stream),
        "download a frame");
  wait(stream);
  copy_frame(image_, frame_at(pinned_.get()), host);
}

}  // namespace gs::cuda
