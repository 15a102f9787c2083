#include "support/profiles.hpp"

#include <lcms2.h>

#include <array>
#include <cmath>
#include <memory>
#include <vector>

namespace gpuscale::test {
namespace {

using Profile = std::unique_ptr<void, decltype(&cmsCloseProfile)>;
using Curve = std::unique_ptr<cmsToneCurve, decltype(&cmsFreeToneCurve)>;

std::string saved(cmsHPROFILE made) {
  const Profile profile(made, cmsCloseProfile);
  cmsUInt32Number size = 0;
  cmsSaveProfileToMem(profile.get(), nullptr, &size);
  std::string bytes(size, '\0');
  cmsSaveProfileToMem(profile.get(), bytes.data(), &size);
  return bytes;
}

std::string rgb_profile(const cmsCIExyY& white, const cmsCIExyYTRIPLE& primaries, double exponent) {
  const Curve curve(cmsBuildGamma(nullptr, exponent), cmsFreeToneCurve);
  const std::array curves = {curve.get(), curve.get(), curve.get()};
  return saved(cmsCreateRGBProfile(&white, &primaries, curves.data()));
}

void encode(double red, double green, double blue, cmsUInt16Number* lab) {
  const cmsCIELab colour{10 + 26 * red + 50 * green + 9 * blue + 5 * red * blue,
                         45 * (red - green) + 10 * blue * (1 - green),
                         25 * (red + green) - 50 * blue};
  cmsFloat2LabEncoded(lab, &colour);
}

std::string table_profile(cmsColorSpaceSignature space, cmsSAMPLER16 sampler) {
  const cmsUInt32Number channels = cmsChannelsOf(space);
  const std::unique_ptr<cmsPipeline, decltype(&cmsPipelineFree)> pipeline(
      cmsPipelineAlloc(nullptr, channels, 3), cmsPipelineFree);
  cmsStage* table = cmsStageAllocCLut16bit(nullptr, 9, channels, 3, nullptr);
  cmsStageSampleCLut16bit(table, sampler, nullptr, 0);
  for (cmsStage* stage : {cmsStageAllocToneCurves(nullptr, channels, nullptr), table,
                          cmsStageAllocToneCurves(nullptr, 3, nullptr)})
    cmsPipelineInsertStage(pipeline.get(), cmsAT_END, stage);

  cmsHPROFILE profile = cmsCreateProfilePlaceholder(nullptr);
  cmsSetProfileVersion(profile, 4.3);
  cmsSetDeviceClass(profile, cmsSigInputClass);
  cmsSetColorSpace(profile, space);
  cmsSetPCS(profile, cmsSigLabData);
  cmsWriteTag(profile, cmsSigMediaWhitePointTag, cmsD50_XYZ());
  cmsWriteTag(profile, cmsSigAToB0Tag, pipeline.get());
  return saved(profile);
}

}  // namespace

std::string srgb_profile() { return saved(cmsCreate_sRGBProfile()); }

std::string adobe_rgb_profile() {
  return rgb_profile({0.3127, 0.3290, 1}, {{0.64, 0.33, 1}, {0.21, 0.71, 1}, {0.15, 0.06, 1}},
                     563.0 / 256);
}

std::string pro_photo_profile() {
  return rgb_profile(*cmsD50_xyY(), {{0.7347, 0.2653, 1}, {0.1596, 0.8404, 1}, {0.0366, 0.0001, 1}},
                     1.8);
}

std::string scanner_profile() {
  return table_profile(cmsSigRgbData, [](const cmsUInt16Number* rgb, cmsUInt16Number* lab, void*) {
    encode(rgb[0] / 65535.0, rgb[1] / 65535.0, rgb[2] / 65535.0, lab);
    return 1;
  });
}

std::string grey_profile(double exponent) {
  const Curve curve(cmsBuildGamma(nullptr, exponent), cmsFreeToneCurve);
  return saved(cmsCreateGrayProfile(cmsD50_xyY(), curve.get()));
}

std::string lab_profile() { return saved(cmsCreateLab4Profile(nullptr)); }

std::string cmyk_profile() {
  return table_profile(cmsSigCmykData, [](const cmsUInt16Number* inks, cmsUInt16Number* lab,
                                          void*) {
    const auto left = [&](int ink) { return (1 - inks[ink] / 65535.0) * (1 - inks[3] / 65535.0); };
    encode(left(0), left(1), left(2), lab);
    return 1;
  });
}

Picture in_srgb_by_lcms(const Picture& source, const std::string& profile) {
  const Profile from(cmsOpenProfileFromMem(profile.data(), profile.size()), cmsCloseProfile);
  const Profile to(cmsCreate_sRGBProfile(), cmsCloseProfile);
  cmsSetProfileVersion(to.get(), 2.1);  // as the usual copies are; a later one stretches the blacks
  const cmsUInt32Number layout = cmsFormatterForColorspaceOfProfile(from.get(), 2, FALSE);
  const std::unique_ptr<void, decltype(&cmsDeleteTransform)> transform(
      cmsCreateTransform(from.get(), layout, to.get(), TYPE_RGB_8, INTENT_PERCEPTUAL,
                         cmsFLAGS_NOOPTIMIZE),
      cmsDeleteTransform);

  const Description& described = source.description;
  Picture result({"rgb24", described.width, described.height});
  std::vector<uint16_t> codes(T_CHANNELS(layout));
  for (size_t pixel = 0; pixel < source.channels[0].samples.size(); ++pixel) {
    for (size_t channel = 0; channel < codes.size(); ++channel)
      codes[channel] = std::lround(source.channels[channel].samples[pixel] * 65535.0 /
                                   described.format->max_code());
    std::array<uint8_t, 3> rgb{};
    cmsDoTransform(transform.get(), codes.data(), rgb.data(), 1);
    for (size_t channel = 0; channel < 3; ++channel)
      result.channels[channel].samples[pixel] = rgb[channel];
  }
  return result;
}

}  // namespace gpuscale::test
