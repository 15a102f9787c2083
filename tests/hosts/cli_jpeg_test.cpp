// JPEG files through the CLI, against libjpeg.
#include <cmath>
#include <cstdlib>

#include "hosts/harness/jpeg_test.hpp"

namespace gpuscale::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// For each EXIF orientation from 1, the filters that make the picture upright.
constexpr const char* kToUpright[] = {"null",
                                      "hflip",
                                      "hflip,vflip",
                                      "vflip",
                                      "transpose=cclock_flip",
                                      "transpose=clock",
                                      "transpose=clock_flip",
                                      "transpose=cclock"};

class CliJpeg : public JpegTest {
 protected:
  Outcome convert(const std::string& arguments, const std::string& gpu_path = "gpu") const {
    Outcome outcome = run_cli(arguments);
    expect_decoder(outcome.out, gpu_path);
    EXPECT_EQ(outcome.err, "") << outcome;
    return outcome;
  }

  std::string as_ppm(const std::string& input, const std::string& filters = "null") const {
    return ffmpeg("-i " + input + " -vf " + filters + " -c:v ppm -f image2pipe -").out;
  }

  // FFmpeg's JPEG encoder writes the profile that a decoder found, as it is.
  bool has_profile(const std::string& file, const std::string& profile) const {
    return ffmpeg("-i " + file + " -f mjpeg -").out.find(profile) != std::string::npos;
  }

  void expect_failure(const std::string& arguments, const std::string& cause) const {
    const std::vector<std::string> before = files();
    const Outcome outcome = try_gpuscale("in.jpg -o out.png --backend " + backend() + arguments);
    EXPECT_EQ(outcome.exit_code, 1) << outcome;
    EXPECT_THAT(outcome.err, testing::MatchesRegex("gpuscale: cannot [a-z]+ in.jpg: [^\n]+\n"));
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_THAT(files(), testing::UnorderedElementsAreArray(before));
  }
};

TEST_P(CliJpeg, ConvertsToLibjpegsRgb) {
  for (const JpegRecipe& recipe : std::vector<JpegRecipe>{{.width = 75, .height = 37},
                                                          {.width = 1, .height = 1},
                                                          {.down = 1},
                                                          {.across = 1, .down = 1},
                                                          {.across = 1},
                                                          {.across = 4, .down = 1},
                                                          {.across = 4},
                                                          {.colour = GPUSCALE_JPEG_GRAY},
                                                          {.colour = GPUSCALE_JPEG_RGB},
                                                          {.colour = GPUSCALE_JPEG_CMYK},
                                                          {.coding = JpegCoding::kProgressive},
                                                          {.coding = JpegCoding::kArithmetic}}) {
    put("in.jpg", make_jpeg(recipe));
    convert("in.jpg --profile ignore --format rgb24 -o out.ppm",
            recipe.coding == JpegCoding::kArithmetic ? "hybrid" : "gpu");
    EXPECT_TRUE(get("out.ppm") == libjpeg_ppm(get("in.jpg")))
        << "colour " << static_cast<int>(recipe.colour) << ", " << recipe.across << 'x'
        << recipe.down << ", coding " << static_cast<int>(recipe.coding);
  }
}

TEST_P(CliJpeg, AnyRgbOutputAtTheFilesOwnSizeIsLibjpegs) {
  put("in.jpg", make_jpeg());
  for (const std::string job : {"out.png", "out.tiff", "out.ppm", "out.png --size 64x48"}) {
    convert("in.jpg -o " + job);
    EXPECT_TRUE(as_ppm(split(job, ' ')[0]) == libjpeg_ppm(get("in.jpg"))) << job;
  }
}

TEST_P(CliJpeg, ThePlanesGoStraightToTheScaler) {
  for (const auto& [format, recipe] : {std::pair<const char*, JpegRecipe>{"yuv420p", {}},
                                       {"yuv422p", {.down = 1}},
                                       {"yuv440p", {.across = 1}},
                                       {"yuv411p", {.across = 4, .down = 1}},
                                       {"gray", {.colour = GPUSCALE_JPEG_GRAY}}}) {
    SCOPED_TRACE(format);
    put("in.jpg", make_jpeg(recipe));
    convert("in.jpg --size 40x30 --format rgb24 --dither none -o out.png");
    expect_converted(decode("out.png", {"rgb24", 40, 30}),
                     {picture_of(libjpeg_planes(get("in.jpg")), jpeg_planes(format, 64, 48))});
  }
}

TEST_P(CliJpeg, IsSrgbWhetherScaledOrNot) {
  put("in.jpg", make_jpeg());
  for (const std::string factor : {"1", "0.5"}) {
    convert("in.jpg -o plain.ppm --factor " + factor);
    convert("in.jpg -o srgb.ppm --transfer srgb --factor " + factor);
    EXPECT_TRUE(get("srgb.ppm") == get("plain.ppm")) << factor;
  }
}

TEST_P(CliJpeg, PlanesThatMakeNoFormatAreScaledAsRgb) {
  put("in.jpg", make_jpeg({.colour = GPUSCALE_JPEG_CMYK}));
  convert("in.jpg --profile ignore --factor 2 -o out.png");
  expect_scaled(decode("out.png", {"rgb24", 128, 96}),
                {picture_of(libjpeg_rgb(get("in.jpg")), {"rgb24", 64, 48})});
}

TEST_P(CliJpeg, LimitedRangeIsExpanded) {
  put("commented.jpg", make_jpeg({.comment = "CS=ITU601"}));
  put("plain.jpg", make_jpeg());
  const Picture planes = picture_of(libjpeg_planes(get("plain.jpg")),
                                    jpeg_planes("yuv420p", 64, 48).with("range=limited"));
  for (const std::string input : {"commented.jpg", "plain.jpg --in-range limited"}) {
    convert(input + " --dither none -o out.png");
    expect_converted(decode("out.png", {"rgb24", 64, 48}), {planes});
  }
}

TEST_P(CliJpeg, EachOrientationIsAppliedAndThenReset) {
  for (int orientation = 1; orientation <= 8; ++orientation) {
    put("in.jpg", make_jpeg({.width = 45, .height = 27, .orientation = orientation}));
    put("stored.ppm", libjpeg_ppm(get("in.jpg")));
    convert("in.jpg -o out.png");
    // ffmpeg would turn the output again if it still had an orientation.
    EXPECT_TRUE(as_ppm("out.png") == as_ppm("stored.ppm", kToUpright[orientation - 1]))
        << orientation;
  }
}

TEST_P(CliJpeg, CropsAndTurnsReferToTheUprightPicture) {
  for (const int orientation : {2, 3, 5, 6, 7}) {
    put("in.jpg", make_jpeg({.width = 45, .height = 27, .orientation = orientation}));
    put("stored.ppm", libjpeg_ppm(get("in.jpg")));
    for (const auto& [options, filters] :
         {std::pair{"--crop 20x10+3+5 --rotate 90", ",crop=20:10:3:5,transpose=clock"},
          {"--crop 20x10 --flip vertical",
           ",crop=20:10:floor((iw-20)/2):floor((ih-10)/2),vflip"}}) {
      convert(std::string("in.jpg -o out.ppm ") + options);
      EXPECT_TRUE(get("out.ppm") ==
                  as_ppm("stored.ppm", kToUpright[orientation - 1] + std::string(filters)))
          << orientation << ' ' << options;
    }
  }
}

TEST_P(CliJpeg, TheSizeRefersToTheUprightPictureUnlessThatIsTurnedOff) {
  put("in.jpg", make_jpeg({.orientation = 6}));
  const std::string entries = "frame=width,height:frame_side_data=rotation";
  convert("in.jpg --size 24x-1 -o out.jpg");
  EXPECT_THAT(probe("out.jpg", entries), ElementsAre("width=24", "height=32"));
  convert("in.jpg --size 24x-1 --no-autorotate -o out.jpg");
  EXPECT_THAT(probe("out.jpg", entries), ElementsAre("width=24", "height=18", "rotation=-90"));
  EXPECT_THAT(run_cli("in.jpg --no-autorotate -o out.ppm").err,
              testing::HasSubstr("leaving out the rotation"));
  EXPECT_TRUE(get("out.ppm") == libjpeg_ppm(get("in.jpg")));
}

TEST_P(CliJpeg, AnySizeKeepsThePixelsSquare) {
  put("in.jpg", make_jpeg({.width = 75, .height = 37}));
  const auto pixel_shape = [&](const std::string& options, const std::string& file) {
    convert("in.jpg " + options + " -o " + file);
    return probe(file, "stream=sample_aspect_ratio").at(0);
  };
  for (const char* options : {"--factor 0.5", "--size 40x-1", "--size 75x74"}) {
    EXPECT_EQ(pixel_shape(options, "out.jpg"), "sample_aspect_ratio=1:1");
    EXPECT_EQ(pixel_shape(options, "out.png"), "sample_aspect_ratio=N/A");  // no pHYs is square
  }
}

TEST_P(CliJpeg, TheProfileIsCarriedToTheOutput) {
  const std::string profile = make_icc_profile("RGB ", 601);
  put("in.jpg", make_jpeg({.icc = profile}));
  for (const std::string file : {"out.png", "out.jpg", "out.tiff", "out.webp"}) {
    convert("in.jpg --factor 0.5 -o " + file);
    EXPECT_TRUE(has_profile(file, profile)) << file;
  }
}

TEST_P(CliJpeg, AProfileForOtherChannelsIsLeftOut) {
  const std::string cmyk = make_icc_profile("CMYK");
  put("cmyk.jpg", make_jpeg({.colour = GPUSCALE_JPEG_CMYK, .icc = cmyk}));
  gpuscale("cmyk.jpg -o out.png --backend " + backend());
  EXPECT_FALSE(has_profile("out.png", cmyk));

  const std::string gray = make_icc_profile("GRAY");
  put("gray.jpg", make_jpeg({.colour = GPUSCALE_JPEG_GRAY, .icc = gray}));
  convert("gray.jpg --factor 2 -o out.png");
  EXPECT_TRUE(has_profile("out.png", gray));
  convert("gray.jpg --factor 2 --format rgb24 -o out.png");
  EXPECT_FALSE(has_profile("out.png", gray));
}

TEST_P(CliJpeg, WhatFollowsThePictureIsIgnored) {
  const std::string jpeg = make_jpeg();
  for (const auto& [name, tail] : {std::pair<std::string, std::string>{"in.jpg", "trailing words"},
                                   {"in.jpg", make_jpeg({.seed = 2})},
                                   {"in.mpo", make_jpeg({.seed = 2})}}) {
    put(name, jpeg + tail);
    convert(name + " -o out.y4m");
    const std::string y4m = get("out.y4m");
    EXPECT_TRUE(y4m.substr(y4m.find('\n')) == "\nFRAME\n" + libjpeg_planes(jpeg)) << name;
  }
}

TEST_P(CliJpeg, LosslessOpensThroughLibavcodec) {
  put("source.ppm", libjpeg_ppm(make_jpeg()));
  ffmpeg("-i source.ppm -c:v ljpeg -pix_fmt bgr24 -f image2pipe in.jpg");
  EXPECT_THAT(gpuscale("in.jpg --explain -o out.ppm --backend " + backend()).out,
              HasSubstr("decoder: mjpeg in software"));
  EXPECT_TRUE(get("out.ppm") == get("source.ppm"));

  expect_failure(" --max-pixels 3000", "3000");
  put("in.jpg", cut_short(get("in.jpg")));
  expect_failure("", "cut or corrupt");
}

TEST_P(CliJpeg, TwelveBitOpensThroughLibavcodecWithEveryBit) {
  const std::string jpeg = make_jpeg({.colour = GPUSCALE_JPEG_GRAY});
  put("in.jpg", as_twelve_bit(jpeg));
  EXPECT_THAT(gpuscale("in.jpg --explain -o out.png --backend " + backend()).out,
              HasSubstr("decoder: mjpeg in software"));

  const Picture output = decode("out.png", {"gray16", 64, 48}).at(0);
  const std::string eight_bit = libjpeg_planes(jpeg);
  ASSERT_EQ(output.channels[0].samples.size(), eight_bit.size());
  for (size_t i = 0; i < eight_bit.size(); ++i) {
    // T.81 lets two inverse transforms differ by a code.
    ASSERT_NEAR(std::round(output.channels[0].samples[i] * 4095.0 / 65535),
                static_cast<uint8_t>(eight_bit[i]) + 2048 - 128, 1)
        << i;
  }
}

TEST_P(CliJpeg, AHeightAfterTheScanIsRefusedByName) {
  put("in.jpg", claiming_size(make_jpeg(), 64, 0));
  expect_failure("", "(DNL) is not supported");
}

TEST_P(CliJpeg, DamageGivesOneErrorAndNoOutput) {
  const std::string jpeg = make_jpeg();
  put("in.jpg", cut_short(jpeg));
  expect_failure("", "ends");
  put("in.jpg", jpeg.substr(0, 100));
  expect_failure(" --lenient", "ends before its first scan");
  put("in.jpg", claiming_size(jpeg, 0, 48));
  expect_failure("", "corrupt");
  put("in.jpg", "This is no picture.\n");
  expect_failure("", "not a JPEG");
}

TEST_P(CliJpeg, LenientKeepsWhatCouldBeDecoded) {
  put("in.jpg", cut_short(make_jpeg()));
  const Outcome outcome = gpuscale("--lenient in.jpg -o out.ppm --backend " + backend());
  EXPECT_THAT(outcome.err, testing::MatchesRegex("gpuscale: warning: [^\n]+ in.jpg: [^\n]+\n"));
  EXPECT_TRUE(get("out.ppm") == libjpeg_ppm(get("in.jpg")));
}

TEST_P(CliJpeg, APictureOverTheLimitIsRefused) {
  put("in.jpg", make_jpeg());
  expect_failure(" --max-pixels 3071", "64x48 pixels, and the limit is 3071");
  convert("in.jpg --max-pixels 3072 -o out.ppm");
  put("in.jpg", claiming_size(make_jpeg(), 32768, 16385));
  expect_failure(" --lenient", "the limit is 536870912");
}

TEST_P(CliJpeg, APictureTooLargeForFfmpegIsScaled) {
  put("in.jpg",
      make_jpeg({.width = 17000, .height = 16000, .colour = GPUSCALE_JPEG_GRAY, .seed = 0}));
  convert("in.jpg --size 170x160 --kernel area -o out.png");
  EXPECT_THAT(decode("out.png", {"gray", 170, 160}).at(0).channels[0].samples,
              testing::Each(kFlatLevel));
}

TEST_P(CliJpeg, EveryCorpusFileThatLibjpegOpensIsExact) {
  const char* corpus = std::getenv("GPUSCALE_CORPUS");
  if (corpus == nullptr) GTEST_SKIP() << "GPUSCALE_CORPUS is not set";
  int exact_files = 0;
  for (const auto& entry :
       std::filesystem::directory_iterator(std::filesystem::path(corpus) / "jpeg")) {
    const std::string name = fetch(entry.path());
    const Outcome outcome = try_gpuscale(
        name +
        " --overwrite --no-autorotate --profile ignore --format rgb24 -o out.ppm --backend " +
        backend());
    // Neither decoder takes a height that comes after the scan.
    EXPECT_EQ(outcome.exit_code, name.ends_with("_dnl.jpg") ? 1 : 0) << outcome;
    std::string expected;
    try {
      expected = libjpeg_ppm(get(name));
    } catch (const std::runtime_error&) {
      continue;
    }
    EXPECT_TRUE(get("out.ppm") == expected) << name;
    ++exact_files;
  }
  EXPECT_GT(exact_files, 0);
}

INSTANTIATE_TEST_SUITE_P(Each, CliJpeg, testing::ValuesIn(jpeg_cli_routes()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace gpuscale::test
