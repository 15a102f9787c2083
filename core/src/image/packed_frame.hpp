// Lays a picture's planes out in one block of memory, and copies them to and from it.
#pragma once

#include <algorithm>
#include <cstring>

#include "base/arithmetic.hpp"
#include "base/stream_copy.hpp"
#include "image/image.hpp"

namespace gs {

inline size_t packed_pitch(const PlaneShape& shape) {
  constexpr int kSectorBytes = 32;
  return round_up(shape.row_bytes(), kSectorBytes);
}

inline size_t packed_bytes(const PlaneShape& shape) { return packed_pitch(shape) * shape.height; }

inline size_t packed_bytes(const Image& image) {
  size_t bytes = 0;
  for (int plane = 0; plane < image.plane_count(); ++plane) {
    bytes += packed_bytes(image.plane_shape(plane));
  }
  return bytes;
}

inline Frame packed_frame(const Image& image, void* memory) {
  Frame frame;
  auto* data = static_cast<uint8_t*>(memory);
  for (int plane = 0; plane < image.plane_count(); ++plane) {
    const PlaneShape shape = image.plane_shape(plane);
    frame.planes[plane] = {data, static_cast<ptrdiff_t>(packed_pitch(shape))};
    data += packed_bytes(shape);
  }
  return frame;
}

inline void copy_plane(const PlaneShape& shape, const PlaneView& from, const PlaneView& to) {
  for (int y = 0; y < shape.height; ++y) std::memcpy(to.row(y), from.row(y), shape.row_bytes());
}

// The same, past the cache.
inline void stream_plane(const PlaneShape& shape, const PlaneView& from, const PlaneView& to) {
  const size_t bytes = shape.row_bytes();
  const int rows_ahead = static_cast<int>(ceil_div(streaming::kAheadBytes, bytes));
  for (int y = 0; y < shape.height; ++y) {
    const uint8_t* const later = from.row(std::min(y + rows_ahead, shape.height - 1));
    streaming::copy(to.row(y), from.row(y), bytes, [&](size_t offset) { return later + offset; });
  }
  streaming::finish();
}

// The better of the two for the planes of a frame of this size. A large frame would not stay in a
// core's own cache for whoever reads it next.
inline auto plane_copier(size_t frame_bytes) {
  constexpr size_t kMostCachedBytes = 1 << 20;
  return frame_bytes > kMostCachedBytes ? stream_plane : copy_plane;
}

}  // namespace gs
