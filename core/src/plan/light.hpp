// The steps that are not linear in the signal: transfers, tone mapping, primaries and gamut. The
// constants are plain data, and both back ends run the same code on them.
#pragma once

#include "image/tags.hpp"
#include "plan/curves.hpp"

namespace gs {

// A weighted mean of R, G and B, in a form that leaves a grey exactly as it is.
struct RgbMean {
  float red = 0;
  float blue = 0;

  GS_INLINE float added_to(float base, float r, float g, float b) const {
    return base + red * (r - g) + blue * (b - g);
  }
  GS_INLINE float operator()(float r, float g, float b) const { return added_to(g, r, g, b); }
};

struct Encoding {
  Curve curve = Curve::kLinear;
  float exponent = 1;  // of kPower, in the direction in which it is used
  RgbMean luminance;
};

enum class ToneShape : int { kNone, kRational, kPqSpline };

// Light up to the knee is unchanged, and light above the peak counts as the peak.
struct ToneMap {
  ToneShape shape = ToneShape::kNone;
  float knee = 0;
  float peak = 0;

  // kRational: a ratio of quadratics, lowest power first.
  float above[3] = {};
  float below[3] = {};

  // kPqSpline, in the PQ signal: top - bend * (end - signal)^3.
  float top = 0;
  float bend = 0;
  float end = 0;
};

struct Light {
  Encoding from;
  ToneMap tone;
  bool maps_gamut = false;
  RgbMean primaries[3];
  float ceiling = 1;  // the most that an output channel can hold
  Encoding to;
};

// In all of these, `pixels.each(step)` calls step(r, g, b) on each pixel, in place. So every choice
// is made outside the loops.

template <class Pixels, class Function>
GS_INLINE void map_channels(Pixels& pixels, Function function) {
  pixels.each([function](float& r, float& g, float& b) GS_INLINE_LAMBDA {
    r = function(r);
    g = function(g);
    b = function(b);
  });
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

template <class Pixels>
GS_INLINE void decode(const Encoding from, Pixels& pixels) {
  switch (from.curve) {
    case Curve::kLinear:
      return map_channels(pixels, [](float x) GS_INLINE_LAMBDA { return real::max(x, 0); });
    case Curve::kPower:
      return map_channels(pixels,
                          [from](float x) GS_INLINE_LAMBDA { return real::pow(x, from.exponent); });
    case Curve::kSrgb:
      return map_channels(pixels, [](float x) GS_INLINE_LAMBDA { return srgb_to_light(x); });
    case Curve::kPq:
      return map_channels(pixels, [](float x) GS_INLINE_LAMBDA { return pq_to_light(x); });
    case Curve::kHlg:
      map_channels(pixels, [](float x) GS_INLINE_LAMBDA { return hlg_to_scene(x); });
      return scale_pixels(pixels, [from](float r, float g, float b) GS_INLINE_LAMBDA {
        return kHlgNits / kWhiteNits * real::pow(from.luminance(r, g, b), hlg::kSystemGamma - 1);
      });
  }
}

template <class Pixels>
GS_INLINE void encode(const Encoding to, Pixels& pixels) {
  switch (to.curve) {
    case Curve::kLinear:
      return map_channels(pixels, [](float x) GS_INLINE_LAMBDA { return real::max(x, 0); });
    case Curve::kPower:
      return map_channels(pixels,
                          [to](float x) GS_INLINE_LAMBDA { return real::pow(x, to.exponent); });
    case Curve::kSrgb:
      return map_channels(pixels, [](float x) GS_INLINE_LAMBDA { return light_to_srgb(x); });
    case Curve::kPq:
      return map_channels(pixels, [](float x) GS_INLINE_LAMBDA { return light_to_pq(x); });
    case Curve::kHlg:
      map_channels(pixels, [](float x) GS_INLINE_LAMBDA {
        return real::max(x, 0) * (kWhiteNits / kHlgNits);
      });
      scale_pixels(pixels, [to](float r, float g, float b) GS_INLINE_LAMBDA {
        return real::pow(real::max(to.luminance(r, g, b), 1e-20F), 1 / hlg::kSystemGamma - 1);
      });
      return map_channels(pixels, [](float x) GS_INLINE_LAMBDA { return scene_to_hlg(x); });
  }
}

// Scales each pixel so that its largest channel follows the curve.
template <class Pixels, class ToneOf>
GS_INLINE void follow_curve(float knee, float peak, Pixels& pixels, ToneOf tone_of) {
  scale_pixels(pixels, [=](float r, float g, float b) GS_INLINE_LAMBDA {
    const float largest = real::max(real::max(r, g), b);
    const float gain = tone_of(real::min(largest, peak)) * real::reciprocal(largest);
    return largest > knee ? gain : 1;
  });
}

template <class Pixels>
GS_INLINE void map_tones(const ToneMap tone, Pixels& pixels) {
  if (tone.shape == ToneShape::kRational) {
    follow_curve(tone.knee, tone.peak, pixels, [tone](float x) GS_INLINE_LAMBDA {
      return (tone.above[0] + x * (tone.above[1] + x * tone.above[2])) *
             real::reciprocal(tone.below[0] + x * (tone.below[1] + x * tone.below[2]));
    });
  } else if (tone.shape == ToneShape::kPqSpline) {
    follow_curve(tone.knee, tone.peak, pixels, [tone](float x) GS_INLINE_LAMBDA {
      const float left = tone.end - light_to_pq(x);
      return pq_to_light(tone.top - tone.bend * left * left * left);
    });
  }
}

// Changes the primaries, then moves a colour that is outside the gamut towards its own grey.
template <class Pixels>
GS_INLINE void map_gamut(const Light& light, Pixels& pixels) {
  pixels.each([red = light.primaries[0], green = light.primaries[1], blue = light.primaries[2],
               luminance = light.to.luminance,
               ceiling = light.ceiling](float& r, float& g, float& b) GS_INLINE_LAMBDA {
    const float new_r = red(r, g, b);
    const float new_g = green(r, g, b);
    const float new_b = blue(r, g, b);
    const float grey = real::clamp(luminance(new_r, new_g, new_b), 0, ceiling);
    const float down = grey - real::min(real::min(new_r, new_g), new_b);
    const float up = real::max(real::max(new_r, new_g), new_b) - grey;

    const bool ceiling_is_nearer = (ceiling - grey) * down < grey * up;
    const float room = ceiling_is_nearer ? ceiling - grey : grey;
    const float reach = ceiling_is_nearer ? up : down;
    const float excess = (reach - room) * real::reciprocal(real::max(reach, 1e-30F));
    const float share = real::max(excess, 0);
    r = new_r + share * (grey - new_r);
    g = new_g + share * (grey - new_g);
    b = new_b + share * (grey - new_b);
  });
}

// From the source's R'G'B' to the output's.
template <class Pixels>
GS_INLINE void convert_light(const Light& light, Pixels& pixels) {
  decode(light.from, pixels);
  map_tones(light.tone, pixels);
  if (light.maps_gamut) map_gamut(light, pixels);
  encode(light.to, pixels);
}

}  // namespace gs
