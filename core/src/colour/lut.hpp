// Lookup tables from R'G'B' to R'G'B': a curve for each channel, then a cube, or only one of them.
#pragma once

#include <vector>

#include "colour/pixel_steps.hpp"

namespace gs {

struct alignas(16) LutEntry {
  float rgb[3];
};

// A signal's place among the entries is signal * scale + offset.
struct LutGrid {
  int size;  // along a side; 0 if there is no such table
  int first_entry;
  float scale[3];
  float offset[3];

  struct Place {
    int index;
    float fraction;
  };

  GS_INLINE Place place_of(int channel, float signal) const {
    const auto last = static_cast<float>(size - 1);
    const float place = real::clamp(signal * scale[channel] + offset[channel], 0, last);
    const int index = static_cast<int>(real::min(place, last - 1));
    return {index, place - static_cast<float>(index)};
  }
};

struct LutGrids {
  LutGrid curves;
  LutGrid cube;  // red changes the fastest
};

struct Lut {
  LutGrids grids{};
  std::vector<LutEntry> entries;
};

template <class Pixels>
GS_INLINE void apply_curves(const LutGrid grid, const LutEntry* entries, Pixels& pixels) {
  pixels.each([grid, entries](float& r, float& g, float& b) GS_INLINE_LAMBDA {
    const auto mapped = [&](int channel, float signal) GS_INLINE_LAMBDA {
      const LutGrid::Place place = grid.place_of(channel, signal);
      const float low = entries[place.index].rgb[channel];
      return low + place.fraction * (entries[place.index + 1].rgb[channel] - low);
    };
    r = mapped(0, r);
    g = mapped(1, g);
    b = mapped(2, b);
  });
}

// Tetrahedral: goes from a cell's dark corner to its bright one, along the largest fraction first.
template <class Pixels>
GS_INLINE void apply_cube(const LutGrid grid, const LutEntry* entries, Pixels& pixels) {
  pixels.each([grid, entries](float& r, float& g, float& b) GS_INLINE_LAMBDA {
    const LutGrid::Place red = grid.place_of(0, r);
    const LutGrid::Place green = grid.place_of(1, g);
    const LutGrid::Place blue = grid.place_of(2, b);
    const float most = largest_of(red.fraction, green.fraction, blue.fraction);
    const float least = real::min(real::min(red.fraction, green.fraction), blue.fraction);
    const float middle = red.fraction + green.fraction + blue.fraction - most - least;

    const int row = grid.size;
    const int slice = row * row;
    const int dark = red.index + green.index * row + blue.index * slice;
    const int bright = dark + 1 + row + slice;
    const int second = dark + (red.fraction == most ? 1 : green.fraction == most ? row : slice);
    const int third = bright - (blue.fraction == least ? slice : green.fraction == least ? row : 1);
    const auto blended = [&](int channel) GS_INLINE_LAMBDA {
      return (1 - most) * entries[dark].rgb[channel] +
             (most - middle) * entries[second].rgb[channel] +
             (middle - least) * entries[third].rgb[channel] + least * entries[bright].rgb[channel];
    };
    r = blended(0);
    g = blended(1);
    b = blended(2);
  });
}

}  // namespace gs
