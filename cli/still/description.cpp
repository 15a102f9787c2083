#include "still/description.hpp"

extern "C" {
#include <libavcodec/exif.h>
#include <libavutil/csp.h>

#include "ffmpeg/tags.h"
}

#include <lcms2.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/layouts.hpp"
#include "base/metadata.hpp"
#include "still/still_file.hpp"

// The build embeds the file.
extern "C" const char gpuscale_cmyk_profile[];
extern "C" const uint32_t gpuscale_cmyk_profile_bytes;

namespace gpuscale::cli {
namespace {

using Profile = Owned<void, cmsCloseProfile>;

constexpr Chromaticities kSrgbPrimaries = {0.3127, 0.3290, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06};

// Without the time of its making, so that the same colours give the same bytes.
std::string bytes_of(const Profile& profile) {
  constexpr size_t kTimeOffset = 24;
  constexpr std::array<char, 12> kTime = {7, '\xd0', 0, 1, 0, 1};
  cmsUInt32Number size = 0;
  if (!profile || cmsSaveProfileToMem(profile.get(), nullptr, &size) == 0) return "";
  std::string bytes(size, '\0');
  if (cmsSaveProfileToMem(profile.get(), bytes.data(), &size) == 0) throw std::bad_alloc();
  return bytes.replace(kTimeOffset, kTime.size(), kTime.data(), kTime.size());
}

// With no exponent the curve is sRGB's. Empty if the primaries make no sense.
std::string make_profile(std::optional<double> exponent, const Chromaticities& xy, bool is_grey) {
  constexpr int kSrgbType = 4;
  constexpr std::array kSrgbCurve = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
  const Owned<cmsToneCurve, cmsFreeToneCurve> curve(
      allocated(exponent ? cmsBuildGamma(nullptr, *exponent)
                         : cmsBuildParametricToneCurve(nullptr, kSrgbType, kSrgbCurve.data())));
  if (is_grey) return bytes_of(Profile(cmsCreateGrayProfile(cmsD50_xyY(), curve.get())));
  const cmsCIExyY white{xy[0], xy[1], 1};
  const cmsCIExyYTRIPLE primaries{{xy[2], xy[3], 1}, {xy[4], xy[5], 1}, {xy[6], xy[7], 1}};
  const std::array curves = {curve.get(), curve.get(), curve.get()};
  return xy[1] > 0 ? bytes_of(Profile(cmsCreateRGBProfile(&white, &primaries, curves.data()))) : "";
}

bool are_srgbs(const Chromaticities& primaries) {
  return std::ranges::equal(primaries, kSrgbPrimaries,
                            [](double a, double b) { return std::abs(a - b) < 0.001; });
}

Chromaticities chromaticities_of(AVColorPrimaries tag) {
  const AVColorPrimariesDesc* known = av_csp_primaries_desc_from_id(tag);
  if (known == nullptr) return kSrgbPrimaries;
  const auto& [red, green, blue] = known->prim;
  return {av_q2d(known->wp.x), av_q2d(known->wp.y), av_q2d(red.x),  av_q2d(red.y),
          av_q2d(green.x),     av_q2d(green.y),     av_q2d(blue.x), av_q2d(blue.y)};
}

bool is_hdr_transfer(int transfer) {
  return transfer == AVCOL_TRC_SMPTE2084 || transfer == AVCOL_TRC_ARIB_STD_B67;
}

void attach_space_profile(AVFrame& frame, std::string_view profile) {
  attach_profile(frame, profile);
  check(av_dict_set(&frame.metadata, GPUSCALE_AV_HOLDS_PROFILES_SPACE, "1", 0),
        "cannot describe a picture");
}

}  // namespace

void attach_profile(AVFrame& frame, std::string_view profile) {
  if (!profile.empty()) set_side_data(frame, AV_FRAME_DATA_ICC_PROFILE, profile);
}

void attach_ink_profile(AVFrame& frame, std::string_view profile) {
  const Profile own(profile.empty() ? nullptr
                                    : cmsOpenProfileFromMem(profile.data(), profile.size()));
  const bool is_usable = own && cmsGetColorSpace(own.get()) == cmsSigCmykData &&
                         cmsIsCLUT(own.get(), INTENT_PERCEPTUAL, LCMS_USED_AS_INPUT) != 0;
  attach_space_profile(
      frame, is_usable ? profile : text_of(gpuscale_cmyk_profile, gpuscale_cmyk_profile_bytes));
}

void attach_lab_profile(AVFrame& frame) {
  attach_space_profile(frame, bytes_of(Profile(allocated(cmsCreateLab4Profile(nullptr)))));
}

void attach_colours(AVFrame& frame, int primaries, int transfer, std::string_view profile) {
  frame.color_trc = AVCOL_TRC_IEC61966_2_1;
  if (!profile.empty() && !is_hdr_transfer(transfer)) return attach_profile(frame, profile);
  if (av_csp_primaries_desc_from_id(static_cast<AVColorPrimaries>(primaries)) != nullptr)
    frame.color_primaries = static_cast<AVColorPrimaries>(primaries);
  if (transfer == AVCOL_TRC_BT709 || (transfer > AVCOL_TRC_RESERVED && transfer < AVCOL_TRC_NB))
    frame.color_trc = static_cast<AVColorTransferCharacteristic>(transfer);
}

// Programs write a gamma of 2.2 for sRGB, and browsers take it so.
void attach_gamma(AVFrame& frame, std::optional<double> gamma,
                  std::optional<Chromaticities> primaries) {
  const bool is_grey = cli::is_grey(layout_of(frame));
  std::optional<double> exponent;
  if (gamma && *gamma > 0.01 && *gamma < 100 && std::abs(1 / *gamma - 2.2) > 0.03)
    exponent = 1 / *gamma;
  if (exponent || (primaries && !is_grey && !are_srgbs(*primaries)))
    attach_profile(frame, make_profile(exponent, primaries.value_or(kSrgbPrimaries), is_grey));
}

std::string profile_for(const AVFrame& frame) {
  if (const std::string_view own = side_data_of(frame, AV_FRAME_DATA_ICC_PROFILE); !own.empty())
    return std::string(own);
  std::optional<double> exponent;
  if (frame.color_trc == AVCOL_TRC_LINEAR) exponent = 1;
  if (frame.color_trc == AVCOL_TRC_GAMMA22) exponent = 2.2;
  if (frame.color_trc == AVCOL_TRC_GAMMA28) exponent = 2.8;
  const bool is_grey = cli::is_grey(layout_of(frame));
  const Chromaticities primaries = chromaticities_of(frame.color_primaries);
  const bool needs_one = exponent || (!is_grey && !are_srgbs(primaries));
  return needs_one && !is_hdr_transfer(frame.color_trc) ? make_profile(exponent, primaries, is_grey)
                                                        : "";
}

void attach_orientation(AVFrame& frame, int64_t orientation) {
  if (orientation < 2 || orientation > 8) return;
  std::array<int32_t, 9> matrix{};
  check(av_exif_orientation_to_matrix(matrix.data(), static_cast<int>(orientation)),
        "cannot read the orientation");
  set_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX, text_of(matrix.data(), sizeof matrix));
}

int orientation_of(const AVFrame& frame) {
  const AVFrameSideData* matrix = av_frame_get_side_data(&frame, AV_FRAME_DATA_DISPLAYMATRIX);
  if (matrix == nullptr) return 1;
  return std::max(av_exif_matrix_to_orientation(reinterpret_cast<const int32_t*>(matrix->data)), 1);
}

// Scanners give the two a little apart, and some files have nonsense there.
void attach_densities(AVFrame& frame, double across, double down) {
  constexpr double kMostUnequal = 16;
  const double aspect = down / across;
  if (!(aspect <= kMostUnequal && aspect >= 1 / kMostUnequal)) return;
  frame.sample_aspect_ratio =
      std::abs(aspect - 1) < 0.01 ? AVRational{1, 1} : av_d2q(aspect, UINT16_MAX);
}

}  // namespace gpuscale::cli
