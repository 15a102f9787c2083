#pragma once

#include <gpuscale/gpuscale.h>

#include <memory>
#include <string>

#include "image/format.hpp"
#include "image/tags.hpp"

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

// A pixel's width over its height; a `num` of 0 is unknown.
struct AspectRatio {
  int num = 0;
  int den = 0;

  double value() const { return num > 0 ? static_cast<double>(num) / den : 1; }
  bool operator==(const AspectRatio&) const = default;
};

// What turns a stored picture upright: reverse its own axes, and then perhaps exchange them.
struct Orientation {
  bool reverses_x = false;
  bool reverses_y = false;
  bool transposes = false;

  // From 1 to 8, or 0 for upright.
  static Orientation from_exif(int number);

  bool operator==(const Orientation&) const = default;
};

class Profile;

// A valid description of a picture.
struct Image {
  const Format* format = nullptr;
  int width = 0;
  int height = 0;
  gpuscale_chroma_loc chroma_loc = GPUSCALE_CHROMA_LOC_UNTAGGED;
  ColourTags tags{};
  double peak_nits = 0;
  gpuscale_fields fields = GPUSCALE_FIELDS_PROGRESSIVE;
  bool premultiplied = false;
  AspectRatio sar{};
  Orientation orientation{};
  bool dolby_vision = false;
  std::shared_ptr<const Profile> profile{};  // in place of the primaries and the transfer
  bool holds_ink = false;                    // the fourth channel is CMYK's black

  bool has_alpha() const { return format->has('A') && !holds_ink; }
  int plane_count() const { return format->plane_count(); }
  bool has_fields() const { return fields != GPUSCALE_FIELDS_PROGRESSIVE; }
  bool is_one_field() const { return fields >= GPUSCALE_FIELDS_TOP_ONLY; }
  bool is_interlaced() const { return has_fields() && !is_one_field(); }
  PlaneShape shape(const Layer& layer) const;
  PlaneGrid grid(const Layer& layer) const;

  // The bytes that a plane takes up: in packed YUV, those of its last layer.
  PlaneShape plane_shape(int plane) const;

  // The tags, with a guess for each that is absent.
  ColourTags colour() const;
  gpuscale_chroma_loc siting() const;

  bool operator==(const Image&) const = default;
};

// Of each of a picture's planes.
class PlaneShapes {
 public:
  explicit PlaneShapes(const Image& image) : count_(image.plane_count()) {
    for (int plane = 0; plane < count_; ++plane) shapes_[plane] = image.plane_shape(plane);
  }

  const PlaneShape* begin() const { return shapes_; }
  const PlaneShape* end() const { return shapes_ + count_; }

 private:
  int count_;
  PlaneShape shapes_[kMaxPlanes];
};

// Throws unless both sides are within the limits. `role` is "source" or "output".
void check_size(const char* role, double width, double height);

// "nv12 1920x1080, chroma left, range limited, matrix bt709, primaries bt709, transfer bt1886"
std::string to_text(const Image& image);

}  // namespace gs
