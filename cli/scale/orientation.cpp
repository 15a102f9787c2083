#include "scale/orientation.hpp"

extern "C" {
#include <libavcodec/exif.h>
}

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace gpuscale::cli {
namespace {

// Three rows of three, or null.
const int32_t* display_matrix_of(const AVFrame& frame) {
  const AVFrameSideData* side_data = av_frame_get_side_data(&frame, AV_FRAME_DATA_DISPLAYMATRIX);
  return side_data != nullptr ? reinterpret_cast<const int32_t*>(side_data->data) : nullptr;
}

bool is_scaled_by_fields(const Options& options, const AVFrame& frame) {
  const gpuscale_value asked = options.value("interlaced");
  return asked.count != 0 ? asked.numbers[0] != 0 : is_interlaced(frame);
}

}  // namespace

int applicable_orientation(const Options& options, const AVFrame& frame) {
  const int32_t* matrix = display_matrix_of(frame);
  if (matrix == nullptr) return 0;
  const bool keeps_axes = matrix[1] == 0 && matrix[3] == 0;
  const bool swaps_axes = matrix[0] == 0 && matrix[4] == 0;
  // Fields cannot be given a quarter turn.
  const bool can_apply = keeps_axes || (swaps_axes && !is_scaled_by_fields(options, frame));
  return can_apply ? std::max(av_exif_matrix_to_orientation(matrix), 1) : 0;
}

bool is_shown_turned(const AVFrame& frame) {
  const int32_t* matrix = display_matrix_of(frame);
  return matrix != nullptr &&
         (matrix[0] <= 0 || matrix[4] <= 0 || matrix[1] != 0 || matrix[3] != 0);
}

bool is_shown_sideways(const AVFrame& frame) {
  const int32_t* matrix = display_matrix_of(frame);
  return matrix != nullptr && matrix[0] == 0 && matrix[4] == 0;
}

Options with_stored_turns(Options options, const AVFrame& frame) {
  const int32_t* matrix = display_matrix_of(frame);
  if (matrix == nullptr) return options;
  const double a = matrix[0];
  const double b = matrix[1];
  const double c = matrix[3];
  const double d = matrix[4];
  const bool mirrors = a * d < b * c;
  const bool swaps_axes = std::abs(b) > std::abs(a);
  if (mirrors && options.has("rotate")) {
    options.set_numbers("rotate", {std::fmod(360 - number_of(options, "rotate"), 360)});
  }
  if (swaps_axes && options.has("flip")) {
    const gpuscale_value flip = options.value("flip");
    options.set_numbers("flip", {flip.numbers[1], flip.numbers[0]});
  }
  return options;
}

}  // namespace gpuscale::cli
