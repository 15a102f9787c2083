#include "colour/conversion.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "colour/matrix3.hpp"
#include "colour/tone_curves.hpp"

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

template <class Meaning>
bool differ(int from, int to, const Meaning* (*find)(int)) {
  return from != to && (find(from) == nullptr || find(from) != find(to));
}

bool may_map_tones(const Image& source, const Image& output) {
  return holds_any_light(source) || changes_colour_space(source.colour(), output.colour());
}

ColourOp& append(ColourOps& ops, ColourOpKind kind) {
  ColourOp& op = ops.at[ops.count++];
  op.kind = kind;
  return op;
}

std::span<const float> pq_table() {
  static const auto table = [] {
    const auto root_at = [](int node) {
      return node == 0 ? 0
                       : std::exp2(log2_of_pq_light(std::min(1.0 * node / kPqSegments, 1.0)) / 2);
    };
    std::array<float, kPqTableFloats> lines{};
    for (int segment = 0; segment <= kPqSegments; ++segment) {
      const double start = root_at(segment);
      const double rise = root_at(segment + 1) - start;
      lines[2 * segment] = static_cast<float>(start - rise * segment);
      lines[2 * segment + 1] = static_cast<float>(rise * kPqSegments);
    }
    return lines;
  }();
  return table;
}

struct OnePixel {
  std::array<float, 3>& rgb;

  template <class Step>
  void each(Step step) {
    step(rgb[0], rgb[1], rgb[2]);
  }
};

}  // namespace

bool changes_colour_space(const ColourTags& from, const ColourTags& to) {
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

bool has_absolute_light(const Image& image) {
  return image.tags.transfer == GPUSCALE_TRANSFER_PQ || holds_any_light(image);
}

bool is_tone_mapped(const Image& source, const Image& output) {
  return peak_nits_of(source) > nits_held_by(output) && may_map_tones(source, output);
}

ColourConversion::ColourConversion(const Image& source, const Image& output, ToneCurve curve)
    : curve_(curve),
      held_nits_(nits_held_by(output)),
      may_map_tones_(may_map_tones(source, output)),
      own_peak_nits_(peak_nits_of(source)) {
  const ColourTags from = source.colour();
  const ColourTags to = output.colour();
  const bool new_primaries = differ(from.primaries, to.primaries, find_primaries);
  for (const ColourTags& side : {from, to}) {
    if (find_transfer(side.transfer) == nullptr) {
      throw unsupported(describe_tag(transfer_names(), "transfer", side.transfer),
                        " is not supported");
    }
    if (new_primaries && find_primaries(side.primaries) == nullptr) {
      throw unsupported(describe_tag(primaries_names(), "primaries", side.primaries),
                        " are not supported");
    }
  }
  if (source.premultiplied)
    throw unsupported("premultiplied colours cannot be taken to linear light");

  const Transfer& decoding = *find_transfer(from.transfer);
  const Transfer& encoding = *find_transfer(to.transfer);
  ColourOp& eotf = append(to_light_, ColourOpKind::kEotf);
  eotf.encoding = encoding_of(source, decoding.curve, decoding.exponent);
  if (decoding.curve == Curve::kPq) {
    eotf.table = 0;
    tables_ = pq_table();
    to_light_.tables = tables_.data();
  }
  if (new_primaries) {
    append(to_light_, ColourOpKind::kGamut).gamut =
        plan_gamut(primaries_of(source), primaries_of(output));
  }
  // New primaries can lift a channel above white, and clipping it alone would change the hue.
  clips_ = new_primaries && !holds_any_light(output);
  encoding_ = encoding_of(output, encoding.curve, 1 / encoding.exponent);
  at_own_peak_ = plan_operations(own_peak_nits_);
}

ColourOps ColourConversion::operations(double peak_nits) const {
  return peak_nits == 0 || peak_nits == own_peak_nits_
             ? at_own_peak_
             : plan_operations(std::min<double>(peak_nits, kPqNits));
}

ColourOps ColourConversion::plan_operations(double peak_nits) const {
  ColourOps ops = to_light_;
  const bool is_too_bright = may_map_tones_ && peak_nits > held_nits_;
  if (is_too_bright || clips_) {
    ColourOp& op = append(ops, ColourOpKind::kToneMap);
    op.tone = plan_tones(is_too_bright ? curve_ : ToneCurve::kClip, peak_nits / held_nits_,
                         held_nits_ / kWhiteNits);
    if (op.tone.shape == ToneShape::kLogSpline && encoding_.curve == Curve::kPower) {
      op.kind = ColourOpKind::kToneMapToPower;
      op.exponent = encoding_.exponent;
      return ops;
    }
  }
  append(ops, ColourOpKind::kInverseEotf).encoding = encoding_;
  return ops;
}

void encode_sdr_colour(const Image& output, std::array<float, 3>& rgb) {
  if (output.tags.transfer != GPUSCALE_TRANSFER_PQ && output.tags.transfer != GPUSCALE_TRANSFER_HLG)
    return;
  OnePixel pixel{rgb};
  const Transfer& sdr = *find_transfer(GPUSCALE_TRANSFER_BT709);
  apply_eotf(encoding_of(output, sdr.curve, sdr.exponent), pixel);
  apply_inverse_eotf(encoding_of(output, find_transfer(output.tags.transfer)->curve, 1), pixel);
}

}  // namespace gs
