// Reads a LUT in the .cube format of Adobe's specification, with the keywords that Resolve adds.
#pragma once

#include <string_view>

#include "colour/lut.hpp"

namespace gs {

// These throw, naming the file and the line. The path is UTF-8.
Lut parse_cube(std::string_view text, std::string_view name);
Lut read_cube_file(std::string_view path);

}  // namespace gs
