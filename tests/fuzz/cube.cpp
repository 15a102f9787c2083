#include <array>
#include <cmath>

#include "base/error.hpp"
#include "fuzz/checks.hpp"
#include "options/cube_file.hpp"

namespace gpuscale::test {
namespace {

struct Pixel {
  template <class Step>
  void each(Step step) {
    step(rgb[0], rgb[1], rgb[2]);
  }

  std::array<float, 3> rgb;
};

}  // namespace

bool check_cube(std::span<const uint8_t> bytes) {
  gs::Lut lut;
  try {
    lut = gs::parse_cube({reinterpret_cast<const char*>(bytes.data()), bytes.size()}, "fuzzed");
  } catch (const gs::Error&) {
    return false;
  }
  for (Pixel pixel : {Pixel{{0, 0.5F, 1}}, {{-1e9F, 1e9F, 1}}, {{NAN, INFINITY, 0.3F}}}) {
    const auto& [curves, cube] = lut.grids;
    if (curves.size != 0) gs::apply_curves(curves, lut.entries.data(), pixel);
    if (cube.size != 0) gs::apply_cube(cube, lut.entries.data() + cube.first_entry, pixel);
    if (!std::isfinite(pixel.rgb[0] + pixel.rgb[1] + pixel.rgb[2]))
      throw std::logic_error("a LUT gave no number");
  }
  return true;
}

}  // namespace gpuscale::test
