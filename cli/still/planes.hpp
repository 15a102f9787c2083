// The planes that a video codec inside HEIF or AVIF has decoded.
#pragma once

#include <array>
#include <cstdint>

#include "base/av.hpp"

namespace gpuscale::cli {

struct DecodedPlane {
  const uint8_t* data = nullptr;  // null if there is no such plane
  ptrdiff_t pitch = 0;
  int depth = 0;
};

struct DecodedPlanes {
  bool is_rgb = false;
  int chroma_shift_x = 0;
  int chroma_shift_y = 0;
  std::array<DecodedPlane, 4> planes{};  // Y, U, V or G, B, R; and alpha

  // The nearest that holds them all. AV_PIX_FMT_NONE if there is none.
  [[nodiscard]] AVPixelFormat layout() const;

  // The frame has that layout, and its range.
  void copy_to(AVFrame& frame) const;
};

// H.273's number. A still with none has BT.601's.
void attach_matrix(AVFrame& frame, int matrix);

}  // namespace gpuscale::cli
