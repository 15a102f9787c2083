// The colour operations that are not linear in the signal: transfers, tone mapping, primaries and
// gamut. A list of them is plain data, and both back ends run the same code on it.
#pragma once

#include "colour/curves.hpp"
#include "image/tags.hpp"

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

struct Encoding {
  Curve curve = Curve::kLinear;
  float exponent = 1;  // of kPower, in the direction in which it is used
  RgbMean luminance;
};

enum class ToneShape : int { kRational, kLogSpline };

constexpr int kSplineTerms = 6;

struct ToneMap {
  ToneShape shape = ToneShape::kRational;

  // kRational: unchanged up to the knee, then a ratio of quadratics up to the peak.
  float knee = 0;
  float peak = 0;
  float above[3] = {};  // lowest power first
  float below[3] = {};

  // kLogSpline: log2 of the light becomes top - t^3 * drop(t), where t = start - slope * log2 falls
  // from 1 at the knee to 0 at the peak.
  float top = 0;
  float drop[kSplineTerms] = {};  // lowest power first
  float start = 0;
  float slope = 0;
};

// The output's luminance, and how far each of its channels lies from that, from the source's R, G
// and B.
struct Gamut {
  RgbMean luminance;
  RgbMean offsets[3];
};

enum class ColourOpKind : int {
  kEotf,
  kGamut,
  kToneMap,
  kInverseEotf,
  kToneMapToPower,  // a kLogSpline, and then the inverse EOTF of a power curve
};

constexpr int kNoTable = -1;

// A table for PQ's EOTF has this many segments, and one for the end. Each is the offset and the
// slope of a line that gives the square root of the light, which is nearly straight even at black.
constexpr int kPqSegments = 1024;
constexpr int kPqTableFloats = (kPqSegments + 1) * 2;

struct ColourOp {
  constexpr ColourOp() : tone() {}

  ColourOpKind kind = ColourOpKind::kToneMap;
  int table = kNoTable;  // where its own starts, in the list's tables
  float exponent = 1;    // of kToneMapToPower
  union {
    Encoding encoding;
    Gamut gamut;
    ToneMap tone;
  };
};

constexpr int kMaxColourOps = 4;

// From the source's R'G'B' to the output's.
struct ColourOps {
  const float* tables = nullptr;  // in the memory of the back end that runs the list
  int count = 0;
  ColourOp at[kMaxColourOps];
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
GS_INLINE void apply_eotf(const Encoding from, Pixels& pixels) {
  switch (from.curve) {
    case Curve::kLinear:
      return map_channels(pixels, [](float x) GS_INLINE_LAMBDA { return real::max(x, 0); });
    case Curve::kPower:
      return map_channels(pixels,
                          [from](float x) GS_INLINE_LAMBDA { return real::pow(x, from.exponent); });
    case Curve::kSrgb:
      return map_channels(pixels, [](float x) GS_INLINE_LAMBDA { return srgb_to_light(x); });
    case Curve::kPq:
      return map_channels(pixels,
                          [](float x) GS_INLINE_LAMBDA { return pq_to_light(real::saturate(x)); });
    case Curve::kHlg:
      map_channels(pixels, [](float x) GS_INLINE_LAMBDA { return hlg_to_scene(x); });
      return scale_pixels(pixels, [from](float r, float g, float b) GS_INLINE_LAMBDA {
        return kHlgNits / kWhiteNits * real::pow(from.luminance(r, g, b), hlg::kSystemGamma - 1);
      });
  }
}

template <class Pixels>
GS_INLINE void apply_inverse_eotf(const Encoding to, Pixels& pixels) {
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

GS_INLINE float largest_of(float r, float g, float b) { return real::max(real::max(r, g), b); }

// Of kLogSpline. Below the knee the spline holds the knee's value, so the gain must stop at 1.
GS_INLINE float log2_of_gain(const ToneMap& tone, float largest) {
  const float log = real::log2(largest);
  const float t = real::saturate(tone.start - tone.slope * log);
  const auto& [d0, d1, d2, d3, d4, d5] = tone.drop;
  const float drop = d0 + t * (d1 + t * (d2 + t * (d3 + t * (d4 + t * d5))));
  return real::min(tone.top - log - t * t * t * drop, 0);
}

// Scales each pixel so that its largest channel follows the curve.
template <class Pixels>
GS_INLINE void map_tones(const ToneMap tone, Pixels& pixels) {
  if (tone.shape == ToneShape::kRational) {
    scale_pixels(pixels, [tone](float r, float g, float b) GS_INLINE_LAMBDA {
      const float largest = largest_of(r, g, b);
      const float x = real::min(largest, tone.peak);
      const float gain =
          (tone.above[0] + x * (tone.above[1] + x * tone.above[2])) *
          real::reciprocal(largest * (tone.below[0] + x * (tone.below[1] + x * tone.below[2])));
      return largest > tone.knee ? gain : 1;
    });
  } else {
    scale_pixels(pixels, [tone](float r, float g, float b) GS_INLINE_LAMBDA {
      return real::exp2(log2_of_gain(tone, largest_of(r, g, b)));
    });
  }
}

// The usual way from HDR to SDR, in one step: both work on logarithms.
template <class Pixels>
GS_INLINE void map_spline_to_power(const ToneMap tone, float exponent, Pixels& pixels) {
  pixels.each([tone, exponent](float& r, float& g, float& b) GS_INLINE_LAMBDA {
    const float log2_of_scale = exponent * log2_of_gain(tone, largest_of(r, g, b));
    r = real::pow(r, exponent, log2_of_scale);
    g = real::pow(g, exponent, log2_of_scale);
    b = real::pow(b, exponent, log2_of_scale);
  });
}

// Changes the primaries, and moves a colour that then has a negative channel towards its own grey.
template <class Pixels>
GS_INLINE void map_gamut(const Gamut gamut, Pixels& pixels) {
  pixels.each([gamut](float& r, float& g, float& b) GS_INLINE_LAMBDA {
    const float grey = gamut.luminance(r, g, b);
    const float red = gamut.offsets[0].tint(r, g, b);
    const float green = gamut.offsets[1].tint(r, g, b);
    const float blue = gamut.offsets[2].tint(r, g, b);
    const float down = real::min(real::min(red, green), blue);
    const float kept = real::saturate(grey * real::reciprocal(std::abs(down)));
    r = grey + kept * red;
    g = grey + kept * green;
    b = grey + kept * blue;
  });
}

// From the operation `first` on: a kernel may have a quicker way to do those before it.
template <class Pixels>
GS_INLINE void apply_colour_ops(const ColourOps& ops, Pixels& pixels, int first = 0) {
  GS_DO_NOT_UNROLL
  for (int index = first; index < ops.count; ++index) {
    const ColourOp& op = ops.at[index];
    if (op.kind == ColourOpKind::kGamut) {
      map_gamut(op.gamut, pixels);
    } else if (op.kind == ColourOpKind::kToneMapToPower) {
      map_spline_to_power(op.tone, op.exponent, pixels);
    } else if (op.kind == ColourOpKind::kToneMap) {
      map_tones(op.tone, pixels);
    } else if (op.kind == ColourOpKind::kEotf) {
      apply_eotf(op.encoding, pixels);
    } else {
      apply_inverse_eotf(op.encoding, pixels);
    }
  }
}

}  // namespace gs
