#include "cuda/runtime/staging.hpp"

#include <algorithm>
#include <chrono>
#include <climits>

#include "cuda/runtime/copy.hpp"
#include "image/packed_frame.hpp"

namespace gs::cuda {
namespace {

// Each slice costs a call or two to the driver.
constexpr size_t kLeastSliceBytes = 512 << 10;
constexpr size_t kMostSlices = 8;  // of a plane

// Waking takes about as long as a frame's trip. So this polls while the bytes should be on their
// way, and sleeps only if other work holds them up.
void await_arrival(const Event& event, size_t bytes) {
  constexpr size_t kBytesAMicrosecond = 20'000;
  constexpr size_t kLaunchMicroseconds = 40;
  const auto due = std::chrono::steady_clock::now() +
                   std::chrono::microseconds(kLaunchMicroseconds + bytes / kBytesAMicrosecond);
  CUresult result = CUDA_ERROR_NOT_READY;
  while (result == CUDA_ERROR_NOT_READY && std::chrono::steady_clock::now() < due)
    result = driver().cuEventQuery(event.get());
  if (result == CUDA_ERROR_NOT_READY) result = driver().cuEventSynchronize(event.get());
  check(result, "finish the GPU's work");
}

// The driver's number for the pinned allocation that holds `address`, or 0.
unsigned long long pinned_allocation_of(const uint8_t* address) {
  unsigned type = 0;
  unsigned long long id = 0;
  CUpointer_attribute names[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_BUFFER_ID};
  void* values[] = {&type, &id};
  check(driver().cuPointerGetAttributes(2, names, values, reinterpret_cast<CUdeviceptr>(address)),
        "query a frame's memory");
  return type == CU_MEMORYTYPE_HOST ? id : 0;
}

// Whether the GPU can copy the rows from where they are.
bool is_reachable(const Image& image, const Frame& host) {
  for (int plane = 0; plane < image.plane_count(); ++plane) {
    const PlaneShape shape = image.plane_shape(plane);
    const PlaneView& view = host.planes[plane];
    if (view.pitch < shape.row_bytes() || view.pitch > INT_MAX) return false;
    const auto allocation = pinned_allocation_of(view.row(0));
    const uint8_t* const last_byte = view.row(shape.height - 1) + shape.row_bytes() - 1;
    if (allocation == 0 || allocation != pinned_allocation_of(last_byte)) return false;
  }
  return true;
}

// The old memory goes first, so that both need never fit.
template <class Memory>
void grow(Memory& memory, size_t& capacity, size_t bytes, Memory (*allocate)(CUcontext, size_t),
          CUcontext context) {
  if (bytes <= capacity) return;
  capacity = 0;
  memory = {};
  memory = allocate(context, bytes);
  capacity = bytes;
}

}  // namespace

bool is_mapped(std::span<const uint8_t> host) {
  if (host.empty()) return false;
  const auto allocation = pinned_allocation_of(host.data());
  if (allocation == 0 || allocation != pinned_allocation_of(&host.back())) return false;
  const auto address = reinterpret_cast<CUdeviceptr>(host.data());
  CUdeviceptr on_device = 0;
  CUpointer_attribute name = CU_POINTER_ATTRIBUTE_DEVICE_POINTER;
  void* value = &on_device;
  check(driver().cuPointerGetAttributes(1, &name, &value, address), "query a buffer's memory");
  return on_device == address;
}

PlaneView StagedFrame::Slice::in(const Frame& frame) const {
  return {frame.planes[plane].row(top), frame.planes[plane].pitch};
}

Frame StagedFrame::prepare(CUcontext context, const Image& image, const Frame& host,
                           CUstream stream) {
  bytes_ = packed_bytes(image);
  const bool is_new = bytes_ > device_capacity_;
  grow(device_memory_, device_capacity_, bytes_, allocate_on_device, context);
  // A download includes padding, which no kernel writes.
  if (is_new) clear_on_device(device_memory_.get(), bytes_, stream);
  device_ = packed_frame(image, reinterpret_cast<void*>(device_memory_.get()));
  device_.on_device = true;

  host_ = host;
  is_direct_ = is_reachable(image, host);
  if (!is_direct_) grow(pinned_memory_, pinned_capacity_, bytes_, allocate_pinned, context);
  pinned_ = is_direct_ ? host : packed_frame(image, pinned_memory_.get());

  cut_into_slices(image);
  while (events_.size() < slices_.size()) events_.push_back(make_event(context));
  return device_;
}

void StagedFrame::cut_into_slices(const Image& image) {
  slices_.clear();
  for (int plane = 0; plane < image.plane_count(); ++plane) {
    const PlaneShape whole = image.plane_shape(plane);
    const size_t count =
        std::clamp<size_t>(packed_bytes(whole) / kLeastSliceBytes, 1, is_direct_ ? 1 : kMostSlices);
    const int rows = ceil_div(whole.height, static_cast<int>(count));
    for (int top = 0; top < whole.height; top += rows) {
      slices_.push_back({plane, top, whole});
      slices_.back().shape.height = std::min(rows, whole.height - top);
    }
  }
}

void StagedFrame::copy_on_host(const Slice& slice, const Frame& from, const Frame& to) const {
  plane_copier(bytes_)(slice.shape, slice.in(from), slice.in(to));
}

void StagedFrame::enqueue(const Slice& slice, bool is_upload, CUstream stream) const {
  const Frame& from = is_upload ? pinned_ : device_;
  const Frame& to = is_upload ? device_ : pinned_;
  // Between our own buffers the padding goes too, which makes the rows one run.
  const size_t row_bytes = is_direct_ ? slice.shape.row_bytes() : slice.in(to).pitch;
  enqueue_copy({slice.in(from), from.on_device}, {slice.in(to), to.on_device}, row_bytes,
               slice.shape.height, stream);
}

void StagedFrame::upload(CUstream stream) const {
  if (!is_direct_) wait(stream);  // earlier work may still be writing the frame
  for (const Slice& slice : slices_) {
    if (!is_direct_) copy_on_host(slice, host_, pinned_);
    enqueue(slice, true, stream);
  }
}

void StagedFrame::download(CUstream stream) const {
  if (is_direct_) {
    for (const Slice& slice : slices_) enqueue(slice, false, stream);
    return wait(stream);
  }
  for (size_t index = 0; index < slices_.size(); ++index) {
    enqueue(slices_[index], false, stream);
    record(events_[index], stream);
  }
  for (size_t index = 0; index < slices_.size(); ++index) {
    await_arrival(events_[index], bytes_);
    copy_on_host(slices_[index], pinned_, host_);
  }
}

void StagedFrame::wait(CUstream stream) const {
  record(events_[0], stream);
  await_arrival(events_[0], bytes_);
}

}  // namespace gs::cuda
