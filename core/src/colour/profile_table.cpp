#include <lcms2.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "colour/curves.hpp"
#include "colour/profile.hpp"
#include "colour/profile_lookup.hpp"

namespace gs {
namespace {

constexpr int kCurvePoints = 1024;
constexpr int kCubeSide = 33;
constexpr int kInkSide = 21;

// As browsers have it.
constexpr cmsUInt32Number kIntent = INTENT_PERCEPTUAL;

using Context = std::unique_ptr<std::remove_pointer_t<cmsContext>, decltype(&cmsDeleteContext)>;
using Handle = std::unique_ptr<void, decltype(&cmsCloseProfile)>;
using Transform = std::unique_ptr<void, decltype(&cmsDeleteTransform)>;
using Xyz = std::array<float, 3>;

const Vector3 kWhite{cmsD50X, cmsD50Y, cmsD50Z};

LutEntry entry_of(const Vector3& light) {
  static constexpr double kBrightest = 1e4;
  LutEntry entry{};
  std::ranges::transform(light, entry.rgb, [](double value) {
    const double lifted = value + kProfileToe;
    return lifted > 0 ? static_cast<float>(std::sqrt(std::min(lifted, kBrightest))) : 0;
  });
  return entry;
}

LutGrid grid_of(int size) {
  const auto last = static_cast<float>(size - 1);
  return {size, 0, {last, last, last}, {}};
}

// Empty unless the profile is only three curves and a matrix that gives white.
std::optional<ProfileTable> read_curves_and_matrix(cmsHPROFILE profile) {
  if (cmsIsCLUT(profile, kIntent, LCMS_USED_AS_INPUT) != 0) return std::nullopt;
  constexpr std::array kCurveTags = {cmsSigRedTRCTag, cmsSigGreenTRCTag, cmsSigBlueTRCTag};
  constexpr std::array kColorantTags = {cmsSigRedColorantTag, cmsSigGreenColorantTag,
                                        cmsSigBlueColorantTag};
  ProfileTable table{{{grid_of(kCurvePoints), {}}, {}}, {}};
  std::array<const cmsToneCurve*, 3> curves{};
  for (int channel = 0; channel < 3; ++channel) {
    curves[channel] = static_cast<const cmsToneCurve*>(cmsReadTag(profile, kCurveTags[channel]));
    const auto* colorant =
        static_cast<const cmsCIEXYZ*>(cmsReadTag(profile, kColorantTags[channel]));
    if (curves[channel] == nullptr || colorant == nullptr) return std::nullopt;
    table.to_xyz[0][channel] = colorant->X;
    table.to_xyz[1][channel] = colorant->Y;
    table.to_xyz[2][channel] = colorant->Z;
  }
  const Vector3 white = table.to_xyz * Vector3{1, 1, 1};
  if (!std::ranges::equal(white, kWhite,
                          [](double a, double b) { return std::abs(a - b) < 0.002; }))
    return std::nullopt;

  for (int point = 0; point < kCurvePoints; ++point) {
    const float signal = static_cast<float>(point) / (kCurvePoints - 1);
    table.lut.entries.push_back(entry_of({cmsEvalToneCurveFloat(curves[0], signal),
                                          cmsEvalToneCurveFloat(curves[1], signal),
                                          cmsEvalToneCurveFloat(curves[2], signal)}));
  }
  return table;
}

// Every point of the grid, with the first channel changing the fastest.
std::vector<uint16_t> codes_on_grid(int side, int channels) {
  const auto points = static_cast<int>(std::lround(std::pow(side, channels)));
  std::vector<uint16_t> codes;
  codes.reserve(static_cast<size_t>(points) * channels);
  for (int point = 0; point < points; ++point) {
    for (int channel = 0, rest = point; channel < channels; ++channel, rest /= side)
      codes.push_back(static_cast<uint16_t>(std::lround(rest % side * 65535.0 / (side - 1))));
  }
  return codes;
}

std::optional<ProfileTable> sample(cmsContext context, cmsHPROFILE profile, ProfileSpace space) {
  const cmsUInt32Number layout =
      cmsFormatterForColorspaceOfProfile(profile, sizeof(uint16_t), FALSE);
  const Handle xyz(cmsCreateXYZProfileTHR(context), cmsCloseProfile);
  if (!xyz) throw std::bad_alloc();
  // For a later version lcms2 would also stretch the blacks, which browsers and libvips do not.
  cmsSetProfileVersion(xyz.get(), 2.1);
  const Transform transform(cmsCreateTransformTHR(context, profile, layout, xyz.get(), TYPE_XYZ_FLT,
                                                  kIntent, cmsFLAGS_NOOPTIMIZE),
                            cmsDeleteTransform);
  if (!transform) return std::nullopt;

  const int channels = T_CHANNELS(layout);
  const int side = channels == 1 ? kCurvePoints : channels == 3 ? kCubeSide : kInkSide;
  const std::vector<uint16_t> codes = codes_on_grid(side, channels);
  std::vector<Xyz> lights(codes.size() / channels);
  cmsDoTransform(transform.get(), codes.data(), lights.data(),
                 static_cast<cmsUInt32Number>(lights.size()));

  const bool is_grey = space == ProfileSpace::kGrey;
  ProfileTable table{{},
                     is_grey
                         ? inverse(from_connection_space(*find_primaries(GPUSCALE_PRIMARIES_BT709)))
                         : diagonal(kWhite)};
  (is_grey ? table.lut.grids.curves : table.lut.grids.cube) = grid_of(side);
  for (const auto& [x, y, z] : lights)
    table.lut.entries.push_back(
        entry_of(is_grey ? Vector3{y, y, y} : Vector3{x / kWhite[0], y, z / kWhite[2]}));
  return table;
}

// The many copies of sRGB differ in their rounding, and small ones in the points of their curves.
bool is_srgb(const ProfileTable& table) {
  if (table.lut.grids.curves.size == 0) return false;
  const Matrix3 to_srgb =
      from_connection_space(*find_primaries(GPUSCALE_PRIMARIES_BT709)) * table.to_xyz;
  for (int i = 0; i < 9; ++i) {
    if (std::abs(to_srgb[i / 3][i % 3] - kIdentity[i / 3][i % 3]) > 0.003) return false;
  }
  for (int point = 0; point < kCurvePoints; ++point) {
    for (const float root : table.lut.entries[point].rgb) {
      const float signal = light_to_srgb(root * root - kProfileToe);
      if (std::abs(signal - static_cast<float>(point) / (kCurvePoints - 1)) > 1.0F / 255)
        return false;
    }
  }
  return true;
}

}  // namespace

std::optional<ProfileTable> tabulate_profile(std::string_view bytes, ProfileSpace space) {
  const Context context(cmsCreateContext(nullptr, nullptr), cmsDeleteContext);
  if (!context) throw std::bad_alloc();
  const Handle profile(cmsOpenProfileFromMemTHR(context.get(), bytes.data(),
                                                static_cast<cmsUInt32Number>(bytes.size())),
                       cmsCloseProfile);
  if (!profile) return std::nullopt;
  std::optional<ProfileTable> table;
  if (space == ProfileSpace::kRgb) table = read_curves_and_matrix(profile.get());
  if (!table) table = sample(context.get(), profile.get(), space);
  if (table && is_srgb(*table)) return std::nullopt;
  return table;
}

}  // namespace gs
