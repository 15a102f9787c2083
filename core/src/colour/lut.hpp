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

// Goes from a cell's dark corner to its bright one, along the largest fraction first.
struct Tetrahedron {
  int dark, second, third, bright;
  float most, middle, least;

  GS_INLINE float blend(const LutEntry* entries, int first, int channel) const {
    return (1 - most) * entries[first + dark].rgb[channel] +
           (most - middle) * entries[first + second].rgb[channel] +
           (middle - least) * entries[first + third].rgb[channel] +
           least * entries[first + bright].rgb[channel];
  }
};

GS_INLINE Tetrahedron tetrahedron_at(const LutGrid& grid, float r, float g, float b) {
  const LutGrid::Place red = grid.place_of(0, r);
  const LutGrid::Place green = grid.place_of(1, g);
  const LutGrid::Place blue = grid.place_of(2, b);
  const float most = largest_of(red.fraction, green.fraction, blue.fraction);
  const float least = real::min(real::min(red.fraction, green.fraction), blue.fraction);
  const int row = grid.size;
  const int slice = row * row;
  const int dark = red.index + green.index * row + blue.index * slice;
  const int bright = dark + 1 + row + slice;
  return {dark,
          dark + (red.fraction == most     ? 1
                  : green.fraction == most ? row
                                           : slice),
          bright - (blue.fraction == least    ? slice
                    : green.fraction == least ? row
                                              : 1),
          bright,
          most,
          red.fraction + green.fraction + blue.fraction - most - least,
          least};
}

template <class Pixels>
GS_INLINE void apply_cube(const LutGrid grid, const LutEntry* entries, Pixels& pixels) {
  pixels.each([grid, entries](float& r, float& g, float& b) GS_INLINE_LAMBDA {
    const Tetrahedron cell = tetrahedron_at(grid, r, g, b);
    r = cell.blend(entries, 0, 0);
    g = cell.blend(entries, 0, 1);
    b = cell.blend(entries, 0, 2);
  });
}

}  // namespace gs
