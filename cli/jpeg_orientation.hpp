#pragma once

#include "av.hpp"

namespace gpuscale::cli {

// Adds an Exif segment that turns the JPEG in `packet` as the display matrix does. FFmpeg's JPEG
// encoder writes none, which would leave a camera's photo on its side.
void add_jpeg_orientation(AVPacket& packet, const AVFrameSideData& display_matrix);

}  // namespace gpuscale::cli
