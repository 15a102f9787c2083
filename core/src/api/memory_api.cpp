// Memory, streams and events.
#include "api/boundary.hpp"
#include "api/handles.hpp"
#include "image/packed_frame.hpp"

namespace gs {
namespace {

const Backend& backend_of(const gpuscale_device* device) {
  return *required(device, "device").backend;
}

size_t checked_bytes(size_t bytes) {
  if (bytes == 0) throw invalid_argument("a buffer needs at least one byte");
  if (bytes > PTRDIFF_MAX) throw std::bad_alloc();  // rounding it up could wrap round
  return bytes;
}

std::unique_ptr<gpuscale_buffer> make_buffer(const Backend& backend, int memory, size_t bytes) {
  return std::make_unique<gpuscale_buffer>(
      gpuscale_buffer{backend.allocate(checked_bytes(bytes), checked_memory(memory, "buffer"))});
}

}  // namespace
}  // namespace gs

gpuscale_status gpuscale_device_free_bytes(const gpuscale_device* device, uint64_t* bytes) {
  return gs::guarded([&] {
    gs::required(bytes, "bytes") = 0;
    *bytes = gs::backend_of(device).free_device_bytes();
  });
}

gpuscale_status gpuscale_device_push_context(const gpuscale_device* device) {
  return gs::guarded([&] { gs::backend_of(device).push_context(); });
}

gpuscale_status gpuscale_device_pop_context(const gpuscale_device* device) {
  return gs::guarded([&] { gs::backend_of(device).pop_context(); });
}

gpuscale_status gpuscale_buffer_create(const gpuscale_device* device, int32_t memory, size_t bytes,
                                       gpuscale_buffer** buffer) {
  return gs::guarded([&] {
    auto& result = gs::cleared(buffer, "buffer");
    result = gs::make_buffer(gs::backend_of(device), memory, bytes).release();
  });
}

gpuscale_status gpuscale_buffer_create_frame(const gpuscale_device* device, int32_t memory,
                                             const gpuscale_image* image, gpuscale_frame* frame,
                                             gpuscale_buffer** buffer) {
  return gs::guarded([&] {
    auto& result = gs::cleared(buffer, "buffer");
    const gs::Backend& backend = gs::backend_of(device);
    const gs::Image checked = gs::checked_image(image, "image");
    gs::shared_size(frame, "frame");
    auto made = gs::make_buffer(backend, memory, gs::packed_bytes(checked));

    const gs::Frame packed = gs::packed_frame(checked, made->memory.get());
    gpuscale_frame place{};
    place.memory = backend.context() != nullptr ? memory : GPUSCALE_MEMORY_HOST;
    std::ranges::transform(packed.planes, place.data, &gs::PlaneView::data);
    std::ranges::transform(packed.planes, place.pitch, &gs::PlaneView::pitch);
    gs::write_sized(place, frame, "frame");
    result = made.release();
  });
}

gpuscale_status gpuscale_buffer_borrow(const gpuscale_device* device, size_t bytes,
                                       gpuscale_buffer** buffer) {
  return gs::guarded([&] {
    auto& result = gs::cleared(buffer, "buffer");
    const gs::Backend& backend = gs::backend_of(device);
    result = new gpuscale_buffer{backend.borrow(gs::checked_bytes(bytes))};
  });
}

void gpuscale_buffer_destroy(gpuscale_buffer* buffer) { delete buffer; }

void* gpuscale_buffer_data(const gpuscale_buffer* buffer) {
  return buffer != nullptr ? buffer->memory.get() : nullptr;
}

gpuscale_status gpuscale_copy(const gpuscale_device* device, const gpuscale_image* image,
                              const gpuscale_frame* from, const gpuscale_frame* to,
                              CUstream_st* stream) {
  return gs::guarded([&] {
    const gs::Backend& backend = gs::backend_of(device);
    const gs::Image checked = gs::checked_image(image, "image");
    const gs::PlaneShapes planes(checked);
    const gs::Frame source = gs::checked_frame(from, planes, "source");
    backend.copy(checked, source, gs::checked_frame(to, planes, "output"), stream);
  });
}

gpuscale_status gpuscale_stream_create(const gpuscale_device* device, gpuscale_stream** stream) {
  return gs::guarded([&] {
    auto& result = gs::cleared(stream, "stream");
    result = new gpuscale_stream{gs::backend_of(device).create_stream()};
  });
}

void gpuscale_stream_destroy(gpuscale_stream* stream) { delete stream; }

CUstream_st* gpuscale_stream_handle(const gpuscale_stream* stream) {
  return stream != nullptr ? stream->handle.get() : nullptr;
}

gpuscale_status gpuscale_event_create(const gpuscale_device* device, gpuscale_event** event) {
  return gs::guarded([&] {
    auto& result = gs::cleared(event, "event");
    result = new gpuscale_event{gs::backend_of(device).create_event()};
  });
}

void gpuscale_event_destroy(gpuscale_event* event) { delete event; }

gpuscale_status gpuscale_event_record(gpuscale_event* event, CUstream_st* stream) {
  return gs::guarded([&] { gs::required(event, "event").event->record(stream); });
}

gpuscale_status gpuscale_event_is_done(const gpuscale_event* event, int32_t* is_done) {
  return gs::guarded([&] {
    gs::required(is_done, "is_done") = 0;
    *is_done = gs::required(event, "event").event->is_done() ? 1 : 0;
  });
}

gpuscale_status gpuscale_event_wait(const gpuscale_event* event) {
  return gs::guarded([&] { gs::required(event, "event").event->wait(); });
}

gpuscale_status gpuscale_event_queue_wait(const gpuscale_event* event, CUstream_st* stream) {
  return gs::guarded([&] { gs::required(event, "event").event->queue_wait(stream); });
}
