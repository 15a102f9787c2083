#include "jpeg/encode/encoder.hpp"

namespace gs::jpeg::encode {

std::vector<PlaneShape> Job::component_shapes() const {
  std::vector<PlaneShape> shapes(mcu.components, {{},
                                                  1,
                                                  ceil_div(width, static_cast<int>(mcu.across)),
                                                  ceil_div(height, static_cast<int>(mcu.down))});
  shapes[0] = {{}, 1, width, height};
  return shapes;
}

std::vector<PlaneShape> Job::source_shapes() const {
  if (rgb_pixel_bytes == 0) return component_shapes();
  return {{{}, rgb_pixel_bytes, width, height}};
}

void Job::set_size(size_t file_bytes) {
  bytes = file_bytes;
  if (bytes > output.size())
    throw Error(GPUSCALE_ERROR_TOO_LARGE,
                concat("the JPEG needs ", bytes, " bytes, and its buffer has ", output.size()));
}

}  // namespace gs::jpeg::encode
