// A picture looks as its source did in a viewer that manages colours.
#include "hosts/harness/still_test.hpp"
#include "support/profiles.hpp"

namespace gpuscale::test {
namespace {

class StillColour : public StillTest {
 protected:
  bool has_profile(const std::string& file) const {
    return shell("vipsheader -f icc-profile-data " + file).exit_code == 0;
  }

  Picture by_lcms(const std::string& profile) const {
    return in_srgb_by_lcms(codes_of("rgb.png"), profile);
  }
};

TEST_F(StillColour, EachTypesProfileIsRead) {
  make_with_profile("wide", pro_photo_profile());
  for (const std::string file :
       {"in.tif", "in.jpg[Q=100]", "in.webp[lossless]", "in.avif[lossless]", "in.jxl[lossless]"}) {
    sh("vips copy wide.png '" + file + "'");
    EXPECT_LE(mean_difference(seen_by_us(split(file, '[')[0]), by_lcms(pro_photo_profile())), 2)
        << file;
  }
  sh("heif-enc --lossless -p chroma=444 wide.png -o in.heic");
  EXPECT_LE(mean_difference(seen_by_us("in.heic"), by_lcms(pro_photo_profile())), 2);
  EXPECT_LE(mean_difference(seen_by_us("wide.png"), by_lcms(pro_photo_profile())), 0.1);
  EXPECT_GT(mean_difference(codes_of("rgb.png"), by_lcms(pro_photo_profile())), 15);
}

TEST_F(StillColour, TheProfileIsCarriedWhereThereIsAPlaceForIt) {
  make_with_profile("wide", adobe_rgb_profile());
  for (const std::string file : {"out.png", "out.tif", "out.jpg", "out.webp", "out.avif"}) {
    EXPECT_EQ(scale("wide.png --quality 100 -o " + file).err, "");
    EXPECT_TRUE(has_profile(file)) << file;
    EXPECT_LE(mean_difference(seen_by_vips(file), by_lcms(adobe_rgb_profile())), 3) << file;
  }
  EXPECT_LE(mean_difference(codes_of("out.png"), codes_of("rgb.png")), 0);
}

TEST_F(StillColour, ElsewhereThePixelsAreConverted) {
  make_with_profile("wide", pro_photo_profile());
  for (const std::string job : {"out.bmp", "out.ppm", "out.png --profile srgb",
                                "out.png --primaries bt709 --transfer srgb"}) {
    EXPECT_EQ(scale("wide.png -o " + job).err, "");
    const std::string file = split(job, ' ')[0];
    EXPECT_LE(mean_difference(codes_of(file), by_lcms(pro_photo_profile())), 0.5) << job;
    EXPECT_FALSE(has_profile(file)) << job;
  }
  scale("wide.png -o out.gif");
  EXPECT_LE(mean_difference(codes_of("out.gif"), by_lcms(pro_photo_profile())), 6);
}

TEST_F(StillColour, SrgbAndIgnoreChangeNoPixel) {
  make_with_profile("plain", srgb_profile());
  make_with_profile("wide", pro_photo_profile());
  for (const std::string job :
       {"plain.png", "plain.png --profile srgb", "wide.png --profile ignore"}) {
    scale(job + " -o out.ppm");
    EXPECT_LE(mean_difference(codes_of("out.ppm"), codes_of("rgb.png")), 0) << job;
  }
}

TEST_F(StillColour, APngsGammaCounts) {
  sh("convert -size 8x8 'xc:rgb(128,128,128)' -set gamma 1 -define png:exclude-chunk=cHRM "
     "png24:in.png");
  EXPECT_EQ(seen_by_us("in.png").channels[1].at(4, 4), 188);
  scale("in.png -o out.jpg");
  EXPECT_NEAR(seen_by_vips("out.jpg").channels[1].at(4, 4), 188, 1);
}

TEST_F(StillColour, NumberedPrimariesBecomeAProfile) {
  sh("avifenc -s 10 --lossless --cicp 12/13/0 rgb.png in.avif");
  const Picture expected = seen_by_us("in.avif");
  EXPECT_GT(mean_difference(expected, codes_of("rgb.png")), 3);
  scale("in.avif -o out.tif");
  EXPECT_LE(mean_difference(seen_by_vips("out.tif"), expected), 0.5);
}

TEST_F(StillColour, CmykWithNoProfileGoesThroughAStandardOne) {
  sh("vips icc_export rgb.png 'in.jpg[strip,Q=98]' --output-profile cmyk");
  expect_like_vips("in.jpg", 1);
}

TEST_F(StillColour, TheFiltersConvertFromAFramesProfile) {
  make_with_profile("wide", pro_photo_profile());
  const auto filtered = [&](const std::string& options) {
    ffmpeg("-y -i wide.png -vf cuda_colorspace=backend=cpu:" + options + " out.png");
    return codes_of("out.png");
  };
  for (const std::string options : {"profile=srgb", "primaries=bt709:transfer=srgb"}) {
    EXPECT_LE(mean_difference(filtered(options), by_lcms(pro_photo_profile())), 0.5) << options;
    EXPECT_FALSE(has_profile("out.png")) << options;
  }
  EXPECT_LE(mean_difference(filtered("profile=auto"), codes_of("rgb.png")), 0);
  EXPECT_TRUE(has_profile("out.png"));
}

}  // namespace
}  // namespace gpuscale::test
