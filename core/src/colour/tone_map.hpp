// Brings light that is too bright, or too vivid, into the output's range. docs/colour.md has the
// formulas.
#pragma once

#include "colour/pixel_steps.hpp"

namespace gs {

// A curve is for a pixel's largest channel, and gives log2 of what becomes of it.

// Unchanged up to the knee, then a ratio of quadratics up to the peak.
struct RationalCurve {
  float knee;
  float peak;
  float above[3];  // lowest power first
  float below[3];

  GS_INLINE float operator()(float largest, float /*log*/) const {
    const float x = real::min(largest, peak);
    const float curved = (above[0] + x * (above[1] + x * above[2])) *
                         real::reciprocal(below[0] + x * (below[1] + x * below[2]));
    return real::log2(largest > knee ? curved : largest);
  }
};

constexpr int kSplineTerms = 6;

// log2 of the light becomes top - t^3 * drop(t), where t = start - slope * log2 falls from 1 at the
// knee to 0 at the peak.
struct LogSpline {
  float top;
  float drop[kSplineTerms];  // lowest power first
  float start;
  float slope;

  // Below the knee the spline holds the knee's value, which is then too much.
  GS_INLINE float operator()(float /*largest*/, float log) const {
    const float t = real::saturate(start - slope * log);
    const auto& [d0, d1, d2, d3, d4, d5] = drop;
    return real::min(top - t * t * t * (d0 + t * (d1 + t * (d2 + t * (d3 + t * (d4 + t * d5))))),
                     log);
  }
};

// The same with a constant drop from SDR white, for a picture that is first dimmed. The caller adds
// the exposure to the result.
struct alignas(16) Shoulder {
  float exposure;  // in stops; 0 or less
  float drop;
  float start;
  float slope;

  GS_INLINE float operator()(float /*largest*/, float log) const {
    const float t = real::saturate(start - slope * log);
    return real::min(t * t * (t * -drop) - exposure, log);
  }
};

enum class ToneShape : int { kRational, kLogSpline, kMeasured };

// Very bright colours are mixed with white between these, in stops from the output's brightest.
constexpr float kWhiteningStart = -0.6F;
constexpr float kWhiteningEnd = 2.3F;
constexpr float kMostWhitening = 0.65F;

// How a channel's share of its pixel's largest is counted: as so many units.
struct ShareScale {
  float unit;
  float inverse_unit;
  float log2_of_unit;
};

struct ToneMap {
  ToneShape shape;
  union {
    RationalCurve rational;
    LogSpline spline;
  };
  RgbMean primaries[3];  // the output's channels from the source's
  float log2_of_held;    // the output's brightest light

  // A channel whose share is below `toe.unit` fades towards 0, and never gets there.
  ShareScale toe;

  float exponent;  // a power curve's inverse EOTF comes at no cost; 1 gives light
};

constexpr float kDarkest = 1e-18F;

GS_INLINE float largest_light(float r, float g, float b) {
  return real::max(real::max_or_negative(r, g, b), kDarkest);
}

// Changes the primaries, and notes log2 of the largest channel.
template <class Pixels>
GS_INLINE void prepare_tones(const ToneMap& tone, Pixels& pixels) {
  pixels.each_with_note([red = tone.primaries[0], green = tone.primaries[1],
                         blue = tone.primaries[2]](float& r, float& g, float& b, float& log)
                            GS_INLINE_LAMBDA {
                              const float own_r = red(r, g, b);
                              const float own_g = green(r, g, b);
                              b = blue(r, g, b);
                              r = own_r;
                              g = own_g;
                              log = real::log2(largest_light(r, g, b));
                            });
}

// After prepare_tones(). Leaves each channel's share in the scale's units, counted from `zero`, and
// a note that is log2 of one unit's signal.
template <class Pixels, class Curve>
GS_INLINE void map_tones_by(const ToneMap& tone, const Curve curve, float exposure,
                            const ShareScale scale, float zero, Pixels& pixels) {
  // Red or blue that is only mixed with white would turn towards purple.
  constexpr float kGreenForRed = 0.3F;
  constexpr float kGreenForBlue = 0.45F;
  constexpr float kWhiteningSlope = 1 / (kWhiteningEnd - kWhiteningStart);
  const float whitening = (exposure - tone.log2_of_held - kWhiteningStart) * kWhiteningSlope;
  const float offset = (exposure + scale.log2_of_unit) * tone.exponent;
  const float for_red = kGreenForRed * scale.unit;
  const float for_blue = kGreenForBlue * scale.unit;
  pixels.each_with_note([=, exponent = tone.exponent, whole = scale.inverse_unit](
                            float& r, float& g, float& b, float& log) GS_INLINE_LAMBDA {
    const float largest = largest_light(r, g, b);
    const float t = real::saturate(log * kWhiteningSlope + whitening);
    log = curve(largest, log) * exponent + offset;

    const float white = t * t * (t * (kMostWhitening * whole));
    const float kept = real::reciprocal(largest) * (whole - white);
    const float black = white + zero;
    r = r * kept + black;
    g = g * kept + black;
    b = b * kept + black;
    g += white * real::saturate(for_red * r + for_blue * b - (for_red + for_blue) * g);
  });
}

// Below 1 the logarithm gives way to its tangent, which is negative only there.
GS_INLINE float log2_with_toe(float share) {
  return real::min(std::abs(real::log2(share)), share * (1 / real::kLn2) - 1 / real::kLn2);
}

// From each channel in units of the toe, and a note that is log2 of the toe's signal.
template <class Pixels>
GS_INLINE void encode_shares(const ToneMap& tone, Pixels& pixels) {
  pixels.each_with_note([exponent = tone.exponent](float& r, float& g, float& b,
                                                   float& log2_of_signal) GS_INLINE_LAMBDA {
    r = log2_with_toe(r) * exponent + log2_of_signal;
    g = log2_with_toe(g) * exponent + log2_of_signal;
    b = log2_with_toe(b) * exponent + log2_of_signal;
  });
  undo_log2(pixels);
}

// The output's luminance, and how far each of its channels lies from that, from the source's R, G
// and B.
struct Gamut {
  RgbMean luminance;
  RgbMean offsets[3];
};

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

// Dims a colour that is too bright, where clipping one channel would change its hue.
template <class Pixels>
GS_INLINE void clip_brightness(float held, Pixels& pixels) {
  scale_pixels(pixels, [held](float r, float g, float b) GS_INLINE_LAMBDA {
    const float largest = largest_of(r, g, b);
    return largest > held ? held * real::reciprocal(largest) : 1;
  });
}

}  // namespace gs
