#include "cuda/staging.hpp"

#include "image/packed_frame.hpp"

namespace gs::cuda {
namespace {

void copy_frame(const Image& image, const Frame& from, const Frame& to) {
  for (int plane = 0; plane < image.plane_count(); ++plane)
    copy_plane(image.plane_shape(plane), from.planes[plane], to.planes[plane]);
}

}  // namespace

Frame StagedFrame::prepare(CUcontext context, const Image& image) {
  image_ = image;
  bytes_ = packed_bytes(image);
  if (bytes_ > capacity_) {
    capacity_ = 0;
    device_ = {};
    pinned_ = {};
    device_ = allocate_on_device(context, bytes_);
    pinned_ = allocate_pinned(context, bytes_);
    event_ = make_event(context);
    capacity_ = bytes_;
  }
  Frame frame = packed_frame(image_, reinterpret_cast<void*>(device_.get()));
  frame.on_device = true;
  return frame;
}

void StagedFrame::upload(const Frame& host, CUstream stream) const {
  copy_frame(image_, host, packed_frame(image_, pinned_.get()));
  check(driver().cuMemcpyHtoDAsync(device_.get(), pinned_.get(), bytes_, stream), "upload a frame");
}

void StagedFrame::download(const Frame& host, CUstream stream) const {
  check(driver().cuMemcpyDtoHAsync(pinned_.get(), device_.get(), bytes_, stream),
        "download a frame");
  wait(stream);
  copy_frame(image_, packed_frame(image_, pinned_.get()), host);
}

}  // namespace gs::cuda
