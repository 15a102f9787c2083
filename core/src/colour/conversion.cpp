#include "colour/conversion.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.hpp"
#include "colour/one_pixel.hpp"
#include "colour/primaries.hpp"

namespace gs {
namespace {

constexpr double kUsualPqNits = 1000;
constexpr double kAnyNits = 1e15;

// ITU-R BT.2100's, for ICtCp.
constexpr Matrix3 kBt2020ToLms{{{1688.0 / 4096, 2146.0 / 4096, 262.0 / 4096},
                                {683.0 / 4096, 2951.0 / 4096, 462.0 / 4096},
                                {99.0 / 4096, 309.0 / 4096, 3688.0 / 4096}}};

bool holds_any_light(const Image& image) {
  return image.format->sample.is_float() && image.tags.transfer == GPUSCALE_TRANSFER_LINEAR;
}

double nits_held_by(const Image& output) {
  if (output.tags.transfer == GPUSCALE_TRANSFER_PQ) return kPqNits;
  if (output.tags.transfer == GPUSCALE_TRANSFER_HLG) return kHlgNits;
  return holds_any_light(output) ? kAnyNits : kWhiteNits;
}

RgbMean mean_with(const Vector3& weights) {
  return {static_cast<float>(weights[0]), static_cast<float>(weights[2])};
}

Vector3 weights_before(const Matrix3& matrix, const Vector3& weights_after) {
  return (Matrix3{weights_after, {}, {}} * matrix)[0];
}

Gamut plan_gamut(const Matrix3& matrix, const Vector3& output_luminance) {
  const Vector3 luminance = weights_before(matrix, output_luminance);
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

// The gains are those of ITU-T H.273.
ConstantLuminance plan_constant_luminance(const Image& source, const RgbMean& green) {
  const Transfer& transfer = *find_transfer(source.colour().transfer);
  if (transfer.curve == Curve::kHlg)
    throw unsupported("HLG with constant luminance is not supported");
  const bool has_camera_curve = &transfer == find_transfer(GPUSCALE_TRANSFER_BT709);
  const auto signal_of = [&](double light) {
    if (has_camera_curve) return scene_to_bt709(static_cast<float>(light));
    std::array<float, 3> rgb{
        static_cast<float>(light * (transfer.curve == Curve::kPq ? kPqNits / kWhiteNits : 1))};
    OnePixel pixel{rgb};
    apply_inverse_eotf(encoding_of(source, transfer.curve, 1 / transfer.exponent), pixel);
    return rgb[0];
  };
  const auto [red, blue] = luma_shares_of(source.colour());
  return {{2 * signal_of(1 - red), 2 - 2 * signal_of(red)},
          {2 * signal_of(1 - blue), 2 - 2 * signal_of(blue)},
          has_camera_curve,
          green};
}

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
  const bool is_hdr_to_sdr = is_hdr(source.tags) && nits_held_by(output) == kWhiteNits;
  return is_hdr_to_sdr ||
         (peak_nits_of(source) > nits_held_by(output) && may_map_tones(source, output));
}

ToneRequest ToneRequest::settle(const Image& source, const Image& output, ToneCurve curve,
                                double given_peak, std::optional<ClassicTones> classic) {
  const bool makes_sdr = is_tone_mapped(source, output) && nits_held_by(output) == kWhiteNits;
  const bool measures = makes_sdr && (given_peak == 0 || given_peak > kWhiteNits);
  return {curve != ToneCurve::kAuto || measures ? curve : ToneCurve::kBt2390, given_peak,
          is_hdr(source.tags), makes_sdr ? classic : std::nullopt};
}

ColourConversion::ColourConversion(Finish finish) : finish_(std::move(finish)) {
  append_finish(own_);
}

ColourConversion::ColourConversion(const Image& source, const Image& output,
                                   const ToneRequest& tones, Finish finish)
    : finish_(std::move(finish)),
      profile_(source.profile),
      output_luminance_(rgb_to_xyz(primaries_of(output))[1]),
      tones_(tones),
      own_peak_nits_(peak_nits_of(source)),
      held_nits_(nits_held_by(output)),
      may_map_tones_(may_map_tones(source, output)) {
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

  const Transfer& encoding = *find_transfer(to.transfer);
  encoding_ = encoding_of(output, encoding.curve, 1 / encoding.exponent);
  if (tones_.classic) {
    output_to_lms_ = kBt2020ToLms * convert_primaries(primaries_of(output),
                                                      *find_primaries(GPUSCALE_PRIMARIES_BT2020));
  }
  if (profile_) {
    plan_profile(output);
  } else {
    plan_decoding(source);
    if (new_primaries) primaries_ = convert_primaries(primaries_of(source), primaries_of(output));
  }
  own_ = plan_operations(own_peak_nits_, to_source_rgb_);
}

void ColourConversion::plan_profile(const Image& output) {
  const ProfileTable& table = *profile_->table();
  const auto& [curves, cube] = table.lut.grids;
  const int dimensions = curves.size != 0 ? 1 : profile_->space() == ProfileSpace::kCmyk ? 4 : 3;
  ProfileLookup lookup{dimensions == 1 ? curves : cube, dimensions, {}};
  std::ranges::transform(from_connection_space(primaries_of(output)) * table.to_xyz,
                         lookup.primaries, mean_with);
  append(to_light_, ColourOpKind::kProfile).profile = lookup;
  to_light_.profile_table = table.lut.entries.data();
  may_map_tones_ = false;
}

void ColourConversion::plan_decoding(const Image& source) {
  const ColourTags tags = source.colour();
  const int matrix = source.format->family() == Family::kYuv ? tags.matrix : 0;
  if (source.dolby_vision) {
    append(to_light_, ColourOpKind::kReshape);
  } else if (matrix == GPUSCALE_MATRIX_ICTCP) {
    to_source_rgb_ = inverse(kBt2020ToLms);
  } else if (has_constant_luminance(matrix)) {
    const auto [red, blue] = luma_shares_of(tags);
    const Vector3 green = diagonal({-red, 1, -blue}) *
                          Vector3{1 / (1 - red - blue), 1 / (1 - red - blue), 1 / (1 - red - blue)};
    const ConstantLuminance decoding = plan_constant_luminance(source, mean_with(green));
    append(to_light_, ColourOpKind::kConstantLuminance).constant_luminance = decoding;
    if (!decoding.has_camera_curve) to_source_rgb_[1] = green;
  }
  const Transfer& transfer = *find_transfer(tags.transfer);
  append(to_light_, ColourOpKind::kEotf).encoding = {
      transfer.curve, static_cast<float>(transfer.exponent),
      mean_with(weights_before(to_source_rgb_, rgb_to_xyz(primaries_of(source))[1]))};
}

ColourOps ColourConversion::operations(const RunValues& values) const {
  const double peak_nits =
      values.peak_nits != 0 ? std::min<double>(values.peak_nits, kPqNits) : own_peak_nits_;
  if (to_light_.count == 0) return own_;
  if (values.dolby_vision != nullptr && to_light_.at[0].kind == ColourOpKind::kReshape)
    return plan_operations(peak_nits, values.dolby_vision->to_bt2020);
  return peak_nits == own_peak_nits_ ? own_ : plan_operations(peak_nits, to_source_rgb_);
}

const ToneMap* ColourConversion::final_tone_map() const {
  if (!tones_.is_from_hdr || held_nits_ != kWhiteNits) return nullptr;
  const ColourOp& last = own_.at[own_.count - 1];
  return last.kind == ColourOpKind::kToneMap ? &last.tone : nullptr;
}

std::span<const LutEntry> ColourConversion::lut_entries() const {
  return finish_.lut ? finish_.lut->entries : std::span<const LutEntry>();
}

std::span<const LutEntry> ColourConversion::profile_entries() const {
  return profile_ ? profile_->table()->lut.entries : std::span<const LutEntry>();
}

ColourOps ColourConversion::plan_operations(double peak_nits, const Matrix3& to_source_rgb) const {
  ColourOps ops = to_light_;
  const Matrix3 matrix = primaries_ * to_source_rgb;
  const bool maps_tones = may_map_tones_ && (peak_nits > held_nits_ ||
                                             (tones_.is_from_hdr && held_nits_ == kWhiteNits));
  if (maps_tones && tones_.classic) {
    append_classic_tones(peak_nits, matrix, ops);
  } else if (maps_tones) {
    append(ops, ColourOpKind::kToneMap).tone = plan_tone_map(peak_nits, matrix);
  } else if (matrix != kIdentity) {
    append(ops, ColourOpKind::kGamut).gamut = plan_gamut(matrix, output_luminance_);
    // New primaries can lift a channel above white.
    if (primaries_ != kIdentity && held_nits_ != kAnyNits)
      append(ops, ColourOpKind::kClip).held = static_cast<float>(held_nits_ / kWhiteNits);
  }
  if (!maps_tones || tones_.classic || encoding_.curve != Curve::kPower)
    append(ops, ColourOpKind::kInverseEotf).encoding = encoding_;
  append_finish(ops);
  return ops;
}

ToneMap ColourConversion::plan_tone_map(double peak_nits, const Matrix3& to_output_rgb) const {
  constexpr float kToe = 0.012F;
  const bool needs_curve = tones_.curve == ToneCurve::kAuto || peak_nits > held_nits_;
  ToneMap tone = plan_tones(needs_curve ? tones_.curve : ToneCurve::kClip, peak_nits / held_nits_,
                            held_nits_ / kWhiteNits);
  std::ranges::transform(to_output_rgb, tone.primaries, mean_with);
  const bool narrows_gamut = std::ranges::any_of(
      primaries_, [](const Vector3& row) { return std::ranges::min(row) < -kToe; });
  tone.log2_of_held = static_cast<float>(std::log2(held_nits_ / kWhiteNits));
  const float toe = narrows_gamut ? kToe : kDarkest;
  tone.toe = {toe, 1 / toe, std::log2(toe)};
  tone.exponent = encoding_.curve == Curve::kPower ? encoding_.exponent : 1;
  return tone;
}

void ColourConversion::append_classic_tones(double peak_nits, const Matrix3& to_output_rgb,
                                            ColourOps& ops) const {
  ClassicToneMap tone = plan_classic_tones(tones_.curve, *tones_.classic, peak_nits / kWhiteNits);
  const Matrix3& to_working = tone.mode == ToneMode::kIntensity ? output_to_lms_ : kIdentity;
  std::ranges::transform(to_working * to_output_rgb, tone.working, mean_with);
  append(ops, ColourOpKind::kClassicToneMap).classic = tone;
  append(ops, ColourOpKind::kGamut).gamut = plan_gamut(inverse(to_working), output_luminance_);
}

void ColourConversion::append_finish(ColourOps& ops) const {
  if (finish_.lut) {
    append(ops, ColourOpKind::kLut).lut = finish_.lut->grids;
    ops.lut = finish_.lut->entries.data();
  }
  if (finish_.background) append(ops, ColourOpKind::kFlatten).background = *finish_.background;
}

std::array<float, 3> signals_of(const Rgba& colour, const Image& output) {
  std::array<float, 3> rgb{};
  for (size_t i = 0; i < rgb.size(); ++i) rgb[i] = static_cast<float>(colour[i]) / 255;
  if (!is_hdr(output.tags)) return rgb;
  OnePixel pixel{rgb};
  const Transfer& sdr = *find_transfer(GPUSCALE_TRANSFER_BT709);
  apply_eotf(encoding_of(output, sdr.curve, sdr.exponent), pixel);
  apply_inverse_eotf(encoding_of(output, find_transfer(output.tags.transfer)->curve, 1), pixel);
  return rgb;
}

}  // namespace gs
