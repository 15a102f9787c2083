// Which part of the source goes to which part of the output, and which way round.
#pragma once

#include "base/span.hpp"
#include "options/options.hpp"
#include "resample/axis_geometry.hpp"

namespace gs {

// The source after its orientation, the crop, the turn and the flip.
struct View {
  Stretch x, y;             // the source's own
  bool transposed = false;  // the source's rows become columns
  double pixel_aspect = 1;  // after turning

  double width() const { return (transposed ? y : x).length; }
  double height() const { return (transposed ? x : y).length; }
  double displayed_aspect() const { return width() * pixel_aspect / height(); }

  bool operator==(const View&) const = default;
};

// Throws if the crop leaves the picture, or if fields would be turned into columns.
View view_of(const Image& source, const Options& options);

struct Framing {
  View view;
  Span columns, rows;  // of the output, in luma samples; the rest is bars

  bool operator==(const Framing&) const = default;
};

Framing frame_picture(const Image& source, const Image& output, const Options& options);

// The nearest multiple, and at least one.
double nearest_multiple(double length, int multiple);

// The largest size within the box that has this ratio of sides. A side that shrinks becomes a
// multiple of its step.
SizeRequest fit_inside(SizeRequest box, double aspect, SizeRequest steps);

}  // namespace gs
