#include "plan/light_plan.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "plan/matrix3.hpp"

namespace gs {
namespace {

constexpr double kUsualPqNits = 1000;
constexpr double kAnyNits = 1e15;

bool holds_any_light(const Image& image) {
  return image.format->sample.is_float() && image.tags.transfer == GPUSCALE_TRANSFER_LINEAR;
}

double nits_held_by(const Image& output) {
  if (output.tags.transfer == GPUSCALE_TRANSFER_PQ) return kPqNits;
  if (output.tags.transfer == GPUSCALE_TRANSFER_HLG) return kHlgNits;
  return holds_any_light(output) ? kAnyNits : kWhiteNits;
}

Vector3 xyz_of(Chromaticity colour) {
  return {colour.x / colour.y, 1, (1 - colour.x - colour.y) / colour.y};
}

Matrix3 rgb_to_xyz(const Primaries& primaries) {
  const Vector3 r = xyz_of(primaries.red);
  const Vector3 g = xyz_of(primaries.green);
  const Vector3 b = xyz_of(primaries.blue);
  const Matrix3 unscaled{{{r[0], g[0], b[0]}, {r[1], g[1], b[1]}, {r[2], g[2], b[2]}}};
  return unscaled * diagonal(inverse(unscaled) * xyz_of(primaries.white));
}

Matrix3 convert_primaries(const Primaries& from, const Primaries& to) {
  constexpr Matrix3 kBradford{
      {{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}};
  const Matrix3 adapt = inverse(kBradford) * diagonal(kBradford * xyz_of(to.white)) *
                        inverse(diagonal(kBradford * xyz_of(from.white))) * kBradford;
  return inverse(rgb_to_xyz(to)) * adapt * rgb_to_xyz(from);
}

RgbMean mean_with(const Vector3& weights) {
  return {static_cast<float>(weights[0]), static_cast<float>(weights[2])};
}

Gamut plan_gamut(const Primaries& from, const Primaries& to) {
  const Matrix3 matrix = convert_primaries(from, to);
  const Vector3 luminance = (rgb_to_xyz(to) * matrix)[1];
  Gamut gamut{mean_with(luminance), {}};
  for (int channel = 0; channel < 3; ++channel) {
    gamut.offsets[channel] =
        mean_with({matrix[channel][0] - luminance[0], 0, matrix[channel][2] - luminance[2]});
  }
  return gamut;
}

// Primaries that are unknown but unchanged matter only for their luminance, and BT.709's will do.
const Primaries& primaries_of(const Image& image) {
  const Primaries* known = find_primaries(image.colour().primaries);
  return known != nullptr ? *known : *find_primaries(GPUSCALE_PRIMARIES_BT709);
}

Encoding encoding_of(const Image& image, Curve curve, double exponent) {
  return {curve, static_cast<float>(exponent), mean_with(rgb_to_xyz(primaries_of(image))[1])};
}

// Quadratics in x, where x and the result are 1 at `held`.
ToneMap rational_curve(double knee, double peak, double held, Vector3 above, Vector3 below) {
  // Even with no knee, black has to be kept from the division.
  ToneMap tone{ToneShape::kRational, static_cast<float>(std::max(knee * held, 1e-20)),
               static_cast<float>(peak * held)};
  for (int power = 0; power < 3; ++power) {
    tone.above[power] = static_cast<float>(above[power] * held / std::pow(held, power));
    tone.below[power] = static_cast<float>(below[power] / std::pow(held, power));
  }
  return tone;
}

ToneMap hable(double peak, double held) {
  constexpr double kShoulder = 0.15;
  constexpr double kLinear = 0.5;
  constexpr double kAngle = 0.1;
  constexpr double kToe = 0.2;
  constexpr double kToeAbove = 0.02;
  constexpr double kToeBelow = 0.3;
  constexpr double kExposure = 2;
  constexpr double kOffset = kToeAbove / kToeBelow;
  const double square = kShoulder * kExposure * kExposure;
  const Vector3 above{0, kLinear * (kAngle - kOffset) * kExposure, square * (1 - kOffset)};
  const Vector3 below{kToe * kToeBelow, kLinear * kExposure, square};
  const double at_peak =
      peak * (above[1] + peak * above[2]) / (below[0] + peak * (below[1] + peak * below[2]));
  return rational_curve(0, peak, held, {0, above[1] / at_peak, above[2] / at_peak}, below);
}

// knee + t / (1 + bend * t), where t is x - knee.
ToneMap mobius(double peak, double held) {
  constexpr double kKnee = 0.3;
  const double bend = 1 / (1 - kKnee) - 1 / (peak - kKnee);
  return rational_curve(kKnee, peak, held, {-bend * kKnee * kKnee, 1 + bend * kKnee, 0},
                        {1 - bend * kKnee, bend, 0});
}

// With the knee where BT.2390 puts it, its Hermite spline is a pure cubic about the peak.
ToneMap bt2390(double peak, double held) {
  ToneMap tone{ToneShape::kPqSpline};
  tone.top = light_to_pq(static_cast<float>(held));
  const float end = light_to_pq(static_cast<float>(peak * held));
  const float width = std::max(1.5F * (end - tone.top), 1e-6F);
  tone.drop = width / 3;
  tone.start = end / width;
  tone.slope = 1 / width;
  return tone;
}

// `held` is the output's brightest light, and `peak` the source's over that.
ToneMap plan_tones(ToneCurve curve, double peak, double held) {
  switch (curve) {
    case ToneCurve::kBt2390:
      return bt2390(peak, held);
    case ToneCurve::kHable:
      return hable(peak, held);
    case ToneCurve::kMobius:
      return mobius(peak, held);
    case ToneCurve::kReinhard:
      return rational_curve(0, peak, held, {0, 1, 1 / (peak * peak)}, {1, 1, 0});
    case ToneCurve::kClip:
      return rational_curve(1, 1, held, {1, 0, 0}, {1, 0, 0});
  }
  return {};
}

template <class Meaning>
bool differ(int from, int to, const Meaning* (*find)(int)) {
  return from != to && (find(from) == nullptr || find(from) != find(to));
}

struct OnePixel {
  std::array<float, 3>& rgb;

  template <class Step>
  void each(Step step) {
    step(rgb[0], rgb[1], rgb[2]);
  }
};

}  // namespace

bool changes_light(const ColourTags& from, const ColourTags& to) {
  return differ(from.primaries, to.primaries, find_primaries) ||
         differ(from.transfer, to.transfer, find_transfer);
}

double peak_nits_of(const Image& source) {
  const auto tagged_or = [&](double usual) {
    return source.peak_nits > 0 ? std::min<double>(source.peak_nits, kPqNits) : usual;
  };
  if (source.tags.transfer == GPUSCALE_TRANSFER_PQ) return tagged_or(kUsualPqNits);
  if (source.tags.transfer == GPUSCALE_TRANSFER_HLG) return tagged_or(kHlgNits);
  return holds_any_light(source) ? tagged_or(kWhiteNits) : kWhiteNits;
}

bool is_tone_mapped(const Image& source, const Image& output) {
  return peak_nits_of(source) > nits_held_by(output) &&
         (holds_any_light(source) || changes_light(source.colour(), output.colour()));
}

Light plan_light(const Image& source, const Image& output, ToneCurve curve) {
  const ColourTags from = source.colour();
  const ColourTags to = output.colour();
  const double held = nits_held_by(output);
  const bool too_bright = is_tone_mapped(source, output);
  const bool new_primaries = differ(from.primaries, to.primaries, find_primaries);
  for (const ColourTags& side : {from, to}) {
    if (find_transfer(side.transfer) == nullptr)
      throw unsupported("transfer ", side.transfer, " is not supported");
    if (new_primaries && find_primaries(side.primaries) == nullptr) {
      throw unsupported("primaries ", side.primaries, " are not supported");
    }
  }
  if (source.premultiplied)
    throw unsupported("premultiplied colours cannot be taken to linear light");

  const Transfer& decoding = *find_transfer(from.transfer);
  const Transfer& encoding = *find_transfer(to.transfer);
  Light light;
  light.from = encoding_of(source, decoding.curve, decoding.exponent);
  light.to = encoding_of(output, encoding.curve, 1 / encoding.exponent);
  light.maps_gamut = new_primaries;
  light.gamut = plan_gamut(primaries_of(source), primaries_of(output));
  // New primaries can lift a channel above white, and clipping it alone would change the hue.
  if (too_bright || (new_primaries && !holds_any_light(output))) {
    light.tone = plan_tones(too_bright ? curve : ToneCurve::kClip, peak_nits_of(source) / held,
                            held / kWhiteNits);
  }
  return light;
}

void encode_sdr_colour(const Image& output, std::array<float, 3>& rgb) {
  if (output.tags.transfer != GPUSCALE_TRANSFER_PQ && output.tags.transfer != GPUSCALE_TRANSFER_HLG)
    return;
  OnePixel pixel{rgb};
  const Transfer& sdr = *find_transfer(GPUSCALE_TRANSFER_BT709);
  decode(encoding_of(output, sdr.curve, sdr.exponent), pixel);
  encode(encoding_of(output, find_transfer(output.tags.transfer)->curve, 1), pixel);
}

}  // namespace gs
