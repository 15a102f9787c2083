#include "scale/orientation.hpp"

extern "C" {
#include <libavcodec/exif.h>
}

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <iomanip>
#include <limits>
#include <map>
#include <sstream>
#include <string>
#include <utility>

namespace gpuscale::cli {
namespace {

// Clockwise quarter turns, and then a mirror between left and right.
struct Turn {
  int quarters = 0;
  bool mirrors = false;

  [[nodiscard]] Turn then(Turn next) const {
    return {(quarters + (mirrors ? 4 - next.quarters : next.quarters)) % 4,
            mirrors != next.mirrors};
  }
};

// By EXIF's orientation, where 0 is a matrix that is none of the eight.
constexpr std::array<Turn, 9> kToUpright = {
    {{}, {}, {0, true}, {2, false}, {2, true}, {1, true}, {1, false}, {3, true}, {3, false}}};

Turn typed_turn(const TypedOptions& typed) {
  const int degrees = typed.contains("rotate") ? std::stoi(typed.at("rotate")) : 0;
  const std::string flip = typed.contains("flip") ? typed.at("flip") : "none";
  Turn turn{(degrees / 90 + 4) % 4};
  const bool both = flip == "both" || flip == "hv";
  if (both || flip.starts_with('h')) turn = turn.then({0, true});
  if (both || flip.starts_with('v')) turn = turn.then({2, true});
  return turn;
}

struct Span {
  int side;
  double start = 0;
  double length = 0;

  void centre() { start = std::max(std::floor((side - length) / 2), 0.0); }
  void reverse() { start = std::max(side - start - length, 0.0); }
};

std::string stored_crop(const std::string& crop, Turn to_upright, const AVFrame& frame) {
  const gpuscale_image visible = gpuscale_av_describe(&frame);
  Span x{visible.width};
  Span y{visible.height};
  if (to_upright.quarters % 2 != 0) std::swap(x, y);
  // So that a refusal has the numbers that were typed.
  derive_output(make_image("gray", x.side, y.side), Options{{"crop", crop}});

  std::istringstream typed(crop);
  char separator = 0;
  if (!(typed >> x.length >> separator >> y.length >> separator >> x.start >> separator >>
        y.start)) {
    x.centre();
    y.centre();
  }
  if (to_upright.mirrors) x.reverse();
  for (int quarter = 0; quarter < to_upright.quarters; ++quarter) {
    x.reverse();
    std::swap(x, y);
  }

  std::ostringstream stored;
  stored << std::setprecision(std::numeric_limits<double>::max_digits10) << x.length << 'x'
         << y.length << '+' << x.start << '+' << y.start;
  return stored.str();
}

void replace_value(TypedOptions& typed, const std::string& name,
                   const std::map<std::string, std::string>& replacements) {
  const auto option = typed.find(name);
  if (option != typed.end() && replacements.contains(option->second)) {
    option->second = replacements.at(option->second);
  }
}

}  // namespace

bool can_turn_upright(const TypedOptions& typed, const AVFrame& frame) {
  const AVFrameSideData* side_data = av_frame_get_side_data(&frame, AV_FRAME_DATA_DISPLAYMATRIX);
  if (side_data == nullptr) return false;
  const auto* matrix = reinterpret_cast<const int32_t*>(side_data->data);
  if (matrix[1] == 0 && matrix[3] == 0) return true;
  // Fields cannot be given a quarter turn.
  const auto fields = derive_output(gpuscale_av_describe(&frame),
                                    Options{{"interlaced", value_of(typed, "interlaced", "auto")}})
                          .fields;
  return matrix[0] == 0 && matrix[4] == 0 && fields == GPUSCALE_FIELDS_PROGRESSIVE;
}

TypedOptions with_upright_turns(TypedOptions typed, const AVFrame& frame) {
  const AVFrameSideData* matrix = av_frame_get_side_data(&frame, AV_FRAME_DATA_DISPLAYMATRIX);
  if (matrix == nullptr) return typed;
  const Turn to_upright =
      kToUpright.at(av_exif_matrix_to_orientation(reinterpret_cast<const int32_t*>(matrix->data)));
  const Turn whole = to_upright.then(typed_turn(typed));
  typed["rotate"] = std::to_string(whole.quarters * 90);
  typed["flip"] = whole.mirrors ? "horizontal" : "none";
  if (typed.contains("crop")) typed["crop"] = stored_crop(typed["crop"], to_upright, frame);
  return typed;
}

TypedOptions with_stored_turns(TypedOptions typed, const AVFrame& frame) {
  const AVFrameSideData* side_data = av_frame_get_side_data(&frame, AV_FRAME_DATA_DISPLAYMATRIX);
  if (side_data == nullptr) return typed;

  // The upper left 2x2 of a 3x3 matrix.
  const auto* matrix = reinterpret_cast<const int32_t*>(side_data->data);
  const double a = matrix[0];
  const double b = matrix[1];
  const double c = matrix[3];
  const double d = matrix[4];
  const bool mirrors = a * d < b * c;
  const bool swaps_axes = std::abs(b) > std::abs(a);
  if (mirrors) replace_value(typed, "rotate", {{"90", "270"}, {"270", "90"}, {"-90", "90"}});
  if (swaps_axes) {
    replace_value(typed, "flip", {{"horizontal", "v"}, {"h", "v"}, {"vertical", "h"}, {"v", "h"}});
  }
  return typed;
}

}  // namespace gpuscale::cli
