#include "api/boundary.hpp"
#include "api/handles.hpp"

gpuscale_status gpuscale_blend(const gpuscale_device* device, const gpuscale_image* image,
                               const gpuscale_frame* frame, const gpuscale_image* overlay,
                               const gpuscale_frame* overlay_frame, int32_t left, int32_t top,
                               CUstream_st* stream) {
  return gs::guarded([&] {
    const gs::Backend& backend = *gs::required(device, "device").backend;
    const auto own_frame = [&](const gpuscale_frame* given, const gs::Image& of, const char* role) {
      const gs::Frame checked = gs::checked_frame(given, gs::PlaneShapes(of), role);
      const bool is_gpu = backend.context() != nullptr;
      if (checked.on_device != is_gpu) {
        throw gs::unsupported("to be blended on the ", is_gpu ? "GPU" : "CPU", ", the ", role,
                              " must be in ", is_gpu ? "device" : "host", " memory");
      }
      return checked;
    };
    const gs::Image under = gs::checked_image(image, "image");
    const gs::Image over = gs::checked_image(overlay, "overlay");
    const gs::Blend blend = gs::make_blend(under, own_frame(frame, under, "frame"), over,
                                           own_frame(overlay_frame, over, "overlay"), left, top);
    if (!blend.is_empty()) backend.blend(blend, stream);
  });
}
