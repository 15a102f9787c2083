// How one plane maps onto another along one direction. Plain data, shared with the kernels.
#pragma once

#include "image/image.hpp"

namespace gs {

// Part of one side of the source, in luma samples.
struct Stretch {
  double start = 0;
  double length = 0;
  bool reversed = false;

  bool operator==(const Stretch&) const = default;
};

// Which field of the source each field of the output comes from.
enum class FieldOrder { kNone, kSame, kSwapped };

struct AxisGeometry {
  int source_extent = 0;  // of the whole picture, in luma samples
  Stretch used;
  Stretch readable;
  int output_extent = 0;
  Grid source_grid;
  Grid output_grid;
  FieldOrder fields = FieldOrder::kNone;

  bool operator==(const AxisGeometry&) const = default;
};

}  // namespace gs
