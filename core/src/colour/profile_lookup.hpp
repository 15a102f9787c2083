// From the signals that an ICC profile describes to light in the output's primaries.
#pragma once

#include "colour/lut.hpp"

namespace gs {

// Light is tabulated as sqrt(light + kProfileToe), which is nearly straight over most signals.
constexpr float kProfileToe = 0.005F;

struct ProfileLookup {
  LutGrid grid;
  int dimensions;  // 1 for a curve on each channel; with 4, the fourth channel is black ink
  RgbMean primaries[3];
};

template <class Pixels>
GS_INLINE void apply_ink_table(const LutGrid grid, const LutEntry* entries, Pixels& pixels) {
  pixels.each_with_fourth(
      [grid, entries](float& r, float& g, float& b, float& black) GS_INLINE_LAMBDA {
        const Tetrahedron cell = tetrahedron_at(grid, r, g, b);
        const LutGrid::Place place = grid.place_of(0, black);
        const int cube = grid.size * grid.size * grid.size;
        const int first = place.index * cube;
        const auto blended = [&](int channel) GS_INLINE_LAMBDA {
          const float low = cell.blend(entries, first, channel);
          return low + place.fraction * (cell.blend(entries, first + cube, channel) - low);
        };
        r = blended(0);
        g = blended(1);
        b = blended(2);
      });
}

// Each channel is clipped to the output's gamut, as colour-managed viewers do it.
template <class Pixels>
GS_INLINE void apply_profile(const ProfileLookup& profile, const LutEntry* entries,
                             Pixels& pixels) {
  if (profile.dimensions == 1) {
    apply_curves(profile.grid, entries, pixels);
  } else if (profile.dimensions == 3) {
    apply_cube(profile.grid, entries, pixels);
  } else {
    apply_ink_table(profile.grid, entries, pixels);
  }
  pixels.each([red = profile.primaries[0], green = profile.primaries[1],
               blue = profile.primaries[2]](float& r, float& g, float& b) GS_INLINE_LAMBDA {
    const float x = r * r - kProfileToe;
    const float y = g * g - kProfileToe;
    const float z = b * b - kProfileToe;
    r = real::saturate(red(x, y, z));
    g = real::saturate(green(x, y, z));
    b = real::saturate(blue(x, y, z));
  });
}

}  // namespace gs
