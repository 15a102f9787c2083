#pragma once

#include <string_view>

#include "base/av.hpp"

namespace gpuscale::cli {

// The XMP and IPTC data of a JPEG file. The core finds its EXIF data and its profile.
void attach_jpeg_texts(AVFrame& frame, std::string_view file);

}  // namespace gpuscale::cli
