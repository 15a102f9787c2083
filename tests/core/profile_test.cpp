// Colours that an ICC profile describes.
#include "core/harness/devices.hpp"
#include "core/harness/paths.hpp"
#include "support/compare.hpp"
#include "support/patterns.hpp"
#include "support/profiles.hpp"

namespace gpuscale::test {
namespace {

gpuscale_image with_profile(const Description& description, const std::string& profile) {
  gpuscale_image image = description.image();
  image.icc_profile = profile.data();
  image.icc_bytes = profile.size();
  return image;
}

class Profiles : public EveryBackend {
 protected:
  static Picture convert(const Picture& source, const std::string& profile,
                         const std::string& options) {
    const Options parsed = options_from("dither=none " + options);
    const gpuscale_image from = with_profile(source.description, profile);
    const gpuscale_image to = derive_output(from, parsed);
    return scale(Plan(device(), from, to, parsed), source, {to.format, to.width, to.height});
  }

  static void expect_like_lcms(const char* format, const std::string& profile, double worst,
                               decltype(noise) pattern = noise) {
    SCOPED_TRACE(format);
    const Picture source = pattern({format, 97, 64}, 1);
    const Picture actual = convert(source, profile, "profile=srgb format=rgb24");
    const Picture expected = in_srgb_by_lcms(source, profile);
    EXPECT_LT(mean_difference(actual, expected), 0.3);
    EXPECT_TRUE(no_mismatch(find_mismatch(actual, expected, worst)));
  }
};

INSTANTIATE_TEST_SUITE_P(, Profiles, testing::Values(GPUSCALE_PATH_CPU, GPUSCALE_PATH_GENERAL),
                         [](const auto& each) {
                           return each.param == GPUSCALE_PATH_CPU ? "cpu" : "cuda";
                         });

TEST_P(Profiles, CurvesAndAMatrixAgreeWithLcms) {
  for (const char* format : {"rgb24", "bgr24", "gbrp10", "rgb48"}) {
    expect_like_lcms(format, adobe_rgb_profile(), 1);
    expect_like_lcms(format, pro_photo_profile(), 1);
  }
}

TEST_P(Profiles, GreyAgreesWithLcms) {
  expect_like_lcms("gray", grey_profile(1.8), 1);
  expect_like_lcms("gray16", grey_profile(1), 1);
}

// The worst colours lie at the edge of sRGB, where its curve is steepest.
TEST_P(Profiles, TablesAgreeWithLcms) {
  expect_like_lcms("rgb24", scanner_profile(), 4);
  expect_like_lcms("rgb48", lab_profile(), 4, mild_noise);  // most other codes are no colours
  expect_like_lcms("rgba", cmyk_profile(), 4);
  expect_like_lcms("rgba64", cmyk_profile(), 4);
}

TEST_P(Profiles, ScalingConvertsTheScaledColours) {
  const std::string profile = pro_photo_profile();
  for (const char* format : {"rgb24", "rgba", "yuv444p", "yuv420p"}) {
    SCOPED_TRACE(format);
    const Picture source = flat({format, 160, 120}, {150, 110, 140, 255});
    const Picture codes = convert(source, profile, "size=50x70 format=rgb48 profile=ignore");
    const Picture actual = convert(source, profile, "size=50x70 format=rgb24 profile=srgb");
    EXPECT_TRUE(no_mismatch(find_mismatch(actual, in_srgb_by_lcms(codes, profile), 1)));
  }
}

TEST_P(Profiles, BlackInkIsNotAlpha) {
  const Picture inks = flat({"rgba", 64, 48}, {200, 40, 10, 0});
  const Picture expected =
      in_srgb_by_lcms(flat({"rgba", 20, 30}, {200, 40, 10, 0}), cmyk_profile());
  EXPECT_TRUE(no_mismatch(find_mismatch(
      convert(inks, cmyk_profile(), "size=20x30 format=rgb24 background=red"), expected, 1)));
}

TEST_P(Profiles, SrgbOrABrokenOneChangesNoPixel) {
  const Picture source = noise({"rgb24", 64, 48});
  for (const std::string& profile : {srgb_profile(), pro_photo_profile().substr(0, 200),
                                     std::string("nonsense"), grey_profile(1)})
    EXPECT_TRUE(same_pixels(convert(source, profile, "profile=srgb"), source));
}

TEST_P(Profiles, OneThatIsCarriedOrIgnoredChangesNoPixel) {
  const Picture source = noise({"rgb24", 64, 48});
  for (const char* options : {"", "profile=ignore"})
    EXPECT_TRUE(same_pixels(convert(source, pro_photo_profile(), options), source));
}

TEST_P(Profiles, PrimariesAndTransferConvertFromIt) {
  const Picture source = noise({"rgb24", 64, 48});
  EXPECT_TRUE(same_pixels(convert(source, pro_photo_profile(), "primaries=bt709 transfer=srgb"),
                          convert(source, pro_photo_profile(), "profile=srgb")));
}

TEST(DerivedProfile, IsCarriedOnlyWhereItStillDescribesThePixels) {
  const auto is_carried = [](const char* format, const std::string& profile, const char* options) {
    return derive_output(with_profile({format, 8, 8}, profile), options_from(options))
               .icc_profile == profile.data();
  };
  EXPECT_TRUE(is_carried("rgb24", adobe_rgb_profile(), "size=4x4"));
  EXPECT_TRUE(is_carried("rgb24", adobe_rgb_profile(), "format=yuv420p"));
  EXPECT_TRUE(is_carried("gray", grey_profile(1.8), "format=gray16"));
  EXPECT_FALSE(is_carried("gray", grey_profile(1.8), "format=rgb24"));
  EXPECT_FALSE(is_carried("rgba", cmyk_profile(), ""));
  for (const char* options : {"format=gray", "profile=srgb", "profile=ignore", "transfer=linear"})
    EXPECT_FALSE(is_carried("rgb24", adobe_rgb_profile(), options)) << options;
}

}  // namespace
}  // namespace gpuscale::test
