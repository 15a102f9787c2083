// What a host needs, beside the pixels, to show a JPEG rightly. Faulty metadata counts as absent.
#pragma once

#include <vector>

#include "jpeg/segments.hpp"

namespace gs::jpeg {

struct Metadata {
  int orientation = 1;  // EXIF's
  int density_x = 0;
  int density_y = 0;
  Bytes exif;                    // from its TIFF header on
  std::vector<Bytes> icc_parts;  // in order

  size_t icc_bytes() const;
};

Metadata read_metadata(Bytes file);

}  // namespace gs::jpeg
