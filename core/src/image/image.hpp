#pragma once

#include <gpuscale/gpuscale.h>

#include <string>

#include "image/format.hpp"

namespace gs {

// Where a plane's samples lie along one direction, measured in luma samples from the edge.
struct Grid {
  int step = 1;
  double first = 0.5;

  bool operator==(const Grid&) const = default;
};

struct PlaneGrid {
  Grid x, y;

  bool operator==(const PlaneGrid&) const = default;
};

// A valid description of a picture.
struct Image {
  const Format* format = nullptr;
  int width = 0;
  int height = 0;
  gpuscale_chroma_loc chroma_loc = GPUSCALE_CHROMA_LOC_UNTAGGED;

  int plane_count() const { return static_cast<int>(format->planes.size()); }
  PlaneShape shape(int plane) const;
  PlaneGrid grid(int plane) const;
};

// Throws unless both sides are within the limits. `role` is "source" or "output".
void check_size(const char* role, double width, double height);

// "nv12 1920x1080, chroma left"
std::string to_text(const Image& image);

}  // namespace gs
