#pragma once

#include <string>
#include <string_view>

namespace gpuscale::cli {

// A JPEG or a PNG without its EXIF, XMP, IPTC and comments, and without what follows its end. Empty
// if it is neither, or is too damaged to tell.
std::string without_picture_metadata(std::string_view file);

}  // namespace gpuscale::cli
