// What the colour operations are made of. In all of them, `pixels.each(step)` calls step(r, g, b)
// on each pixel, in place. So every choice is made outside the loops. `each_with_note(step)` adds a
// fourth value, which one step leaves for the next, and `each_with_fourth(step)` the fourth
// channel.
#pragma once

#include "base/real.hpp"

namespace gs {

// A weighted mean of R, G and B, in a form that leaves a grey exactly as it is.
struct RgbMean {
  float red = 0;
  float blue = 0;

  GS_INLINE float added_to(float base, float r, float g, float b) const {
    return base + red * (r - g) + blue * (b - g);
  }
  GS_INLINE float tint(float r, float g, float b) const { return red * (r - g) + blue * (b - g); }
  GS_INLINE float operator()(float r, float g, float b) const { return added_to(g, r, g, b); }
};

GS_INLINE float largest_of(float r, float g, float b) { return real::max(real::max(r, g), b); }

template <class Pixels, class Function>
GS_INLINE void map_channels(Pixels& pixels, Function function) {
  pixels.each([function](float& r, float& g, float& b) GS_INLINE_LAMBDA {
    r = function(r);
    g = function(g);
    b = function(b);
  });
}

// A step of its own, because a CPU overlaps only the turns of a short loop.
template <class Pixels>
GS_INLINE void undo_log2(Pixels& pixels) {
  map_channels(pixels, [](float log) GS_INLINE_LAMBDA { return real::exp2(log); });
}

template <class Pixels, class GainOf>
GS_INLINE void scale_pixels(Pixels& pixels, GainOf gain_of) {
  pixels.each([gain_of](float& r, float& g, float& b) GS_INLINE_LAMBDA {
    const float gain = gain_of(r, g, b);
    r *= gain;
    g *= gain;
    b *= gain;
  });
}

}  // namespace gs
