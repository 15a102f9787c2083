// What libjpeg-turbo makes of a file with djpeg's settings. It shares no code with the library.
#pragma once

#include <string>

#include "jpeg/harness/file.hpp"

namespace gpuscale::test {

struct Reference {
  Planes planes;                  // empty if libjpeg gave up before the last row
  std::string damage;             // the first error, or warning that pixels are lost
  bool has_invalid_code = false;  // if that is the first damage
  bool lacks_scans = false;       // or may, for want of an end marker; libjpeg takes no notice
  bool is_fractional = false;     // so libjpeg makes no RGB; that is no damage
};

Reference decode_reference(FileView file, gpuscale_jpeg_pixels pixels);

// Whether every block is small enough for the 16-bit arithmetic in libjpeg's SIMD transforms, as
// those of any real picture are. Otherwise the pixels depend on the instruction set.
bool has_defined_pixels(FileView file);

}  // namespace gpuscale::test
