// What goes into a decoder, and what comes out.
#pragma once

#include <gpuscale/gpuscale.h>

#include <cstdint>
#include <span>
#include <vector>

namespace gpuscale::test {

using File = std::vector<uint8_t>;
using FileView = std::span<const uint8_t>;

struct BytePlane {
  size_t row_bytes = 0;
  std::vector<uint8_t> bytes;  // row after row

  bool operator==(const BytePlane&) const = default;
};

using Planes = std::vector<BytePlane>;

inline constexpr gpuscale_jpeg_pixels kEveryPixels[] = {GPUSCALE_JPEG_RGB24, GPUSCALE_JPEG_RGB0,
                                                        GPUSCALE_JPEG_PLANES};

}  // namespace gpuscale::test
