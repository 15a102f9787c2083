#include "plan/derive_output.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gs {
namespace {

double nearest_multiple(double length, int multiple) {
  return std::max(std::round(length / multiple), 1.0) * multiple;
}

// `request` is a length, or minus the number that the derived length must divide by.
double settle_side(int request, double derived, int chroma_step) {
  return request > 0 ? request : nearest_multiple(derived, std::lcm(-request, chroma_step));
}

}  // namespace

Image derive_output(const Image& source, const Options& options) {
  Image output = source;
  if (!options.size && options.factor.value_or(1) == 1) return output;

  const SizeRequest request = options.size.value_or(SizeRequest{-1, -1});
  double width = source.width * options.factor.value_or(1);
  double height = source.height * options.factor.value_or(1);
  if (request.width > 0) height = height * request.width / source.width;
  if (request.height > 0) width = width * request.height / source.height;
  width = settle_side(request.width, width, output.format->chroma_step_x);
  height = settle_side(request.height, height, output.format->chroma_step_y);

  check_size("output", width, height);
  output.width = static_cast<int>(width);
  output.height = static_cast<int>(height);
  return output;
}

}  // namespace gs
