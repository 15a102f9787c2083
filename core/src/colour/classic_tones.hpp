// Tone mapping as FFmpeg's and Jellyfin's filters define it. docs/colour.md has the formulas.
#pragma once

#include "colour/curves.hpp"
#include "colour/tone_map.hpp"

namespace gs {

// What the curve is applied to.
enum class ToneMode : uint8_t { kLargest, kEachChannel, kLuminance, kIntensity };

enum class ClassicShape : uint8_t { kRational, kGamma, kEetf };

GS_INLINE float pq_to_light(float signal) {
  return real::pow(pq_ratio_of(real::log2(real::clamp(signal, 1e-7F, 1))), 1 / pq::kM1,
                   pq::kLog2Peak);
}

// The Hermite spline of ITU-R BT.2390. All three are PQ signals.
struct Eetf {
  float knee;
  float peak;
  float white;

  GS_INLINE float operator()(float light) const {
    const float signal = light_to_pq(light);
    const float t = real::saturate((signal - knee) * real::reciprocal(peak - knee));
    const float spline =
        knee + t * t * (3 - 2 * t) * (white - knee) + t * (1 - t) * (1 - t) * (peak - knee);
    return signal > knee ? pq_to_light(spline) : light;
  }
};

struct ClassicToneMap {
  ToneMode mode;
  ClassicShape shape;
  float desaturation;
  float peak;
  union {
    RationalCurve rational;
    float exponent;
    Eetf eetf;
  };
  RgbMean working[3];  // from the source's R, G and B: to LMS for kIntensity, else to the output's

  GS_INLINE float operator()(float light) const {
    constexpr float kEndOfLinearToe = 0.05F;
    const float x = real::min(light, peak);
    if (shape == ClassicShape::kEetf) return eetf(x);
    if (shape == ClassicShape::kRational) return real::exp2(rational(x, 0));
    const float curved = real::max(x, kEndOfLinearToe);
    return real::pow(curved * real::reciprocal(peak), exponent) * x * real::reciprocal(curved);
  }

  GS_INLINE float gain_at(float light) const {
    const float lit = real::max(light, 1e-9F);
    return real::min((*this)(lit), 1) * real::reciprocal(lit);
  }

  // The share of its own grey that a pixel is mixed with.
  GS_INLINE float greying_at(float light) const {
    constexpr float kMidGrey = 0.18F;
    const float excess = 1 - kMidGrey * real::reciprocal(real::max(light, kMidGrey));
    return desaturation > 0 ? real::pow(excess, 10 * real::reciprocal(desaturation)) : 0;
  }
};

// ICtCp is linear in L'M'S', so scaling Ct and Cp scales each channel's distance from I.
GS_INLINE void map_intensity(const ClassicToneMap& tone, float& l, float& m, float& s) {
  l = light_to_pq(l);
  m = light_to_pq(m);
  s = light_to_pq(s);
  const float intensity = real::max((l + m) * 0.5F, 1e-6F);
  const float light = pq_to_light(intensity);
  const float mapped = real::max(light_to_pq(tone(light)), 1e-6F);
  const float off_centre = light - (1 - tone.desaturation) * 0.5F;
  const float fade =
      real::exp2(off_centre * off_centre * real::reciprocal(tone.peak) * (-0.5F / real::kLn2));
  const float chroma = real::min(mapped, intensity) *
                       real::reciprocal(real::max(mapped, intensity)) *
                       (tone.desaturation > 0 ? fade : 1);
  l = pq_to_light(mapped + chroma * (l - intensity));
  m = pq_to_light(mapped + chroma * (m - intensity));
  s = pq_to_light(mapped + chroma * (s - intensity));
}

// `gamut` leads from the working channels to the output's.
template <class Pixels>
GS_INLINE void map_tones_classically(const ClassicToneMap& tone, const Gamut& gamut,
                                     Pixels& pixels) {
  pixels.each([&tone](float& r, float& g, float& b) GS_INLINE_LAMBDA {
    const float first = tone.working[0](r, g, b);
    const float second = tone.working[1](r, g, b);
    b = tone.working[2](r, g, b);
    r = first;
    g = second;
  });
  if (tone.mode == ToneMode::kIntensity) {
    pixels.each([&tone](float& l, float& m, float& s)
                    GS_INLINE_LAMBDA { map_intensity(tone, l, m, s); });
  } else {
    pixels.each([&tone, &gamut](float& r, float& g, float& b) GS_INLINE_LAMBDA {
      const float grey = gamut.luminance(r, g, b);
      const float level = tone.mode == ToneMode::kLuminance ? grey : largest_of(r, g, b);
      const float greying = tone.greying_at(level);
      const float gain = tone.gain_at(level);
      const auto map = [&](float channel) GS_INLINE_LAMBDA {
        return (channel + greying * (grey - channel)) *
               (tone.mode == ToneMode::kEachChannel ? tone.gain_at(channel) : gain);
      };
      r = map(r);
      g = map(g);
      b = map(b);
    });
  }
  map_gamut(gamut, pixels);
  map_channels(pixels, [](float light) GS_INLINE_LAMBDA { return real::saturate(light); });
}

}  // namespace gs
