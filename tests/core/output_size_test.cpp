// What `size`, `factor` and the framing options make of a source's size and pixel shape.
#include <gpuscale/gpuscale.hpp>
#include <numeric>

#include "core/harness/job.hpp"
#include "core/harness/refusal.hpp"

namespace gpuscale::test {
namespace {

std::string size_from(const Description& source, const char* option, const char* value) {
  const gpuscale_image output = derive_output(source.image(), Options().set(option, value));
  return std::to_string(output.width) + "x" + std::to_string(output.height);
}

TEST(OutputSize, WithNoOptionsTheOutputIsLikeTheSource) {
  const gpuscale_image source = Description("p010", 333, 77, GPUSCALE_CHROMA_LOC_TOP_LEFT).image();
  auto output = sized<gpuscale_image>();
  ASSERT_EQ(gpuscale_derive_output(&source, nullptr, &output), GPUSCALE_OK);
  EXPECT_STREQ(output.format, "p010");
  EXPECT_EQ(output.width, 333);
  EXPECT_EQ(output.height, 77);
  EXPECT_EQ(output.chroma_loc, GPUSCALE_CHROMA_LOC_TOP_LEFT);
}

TEST(OutputSize, AGivenSideIsKeptExactly) {
  EXPECT_EQ(size_from({"nv12", 1920, 1080}, "size", "333x77"), "333x77");
  EXPECT_EQ(size_from({"nv12", 1920, 1080}, "size", "1x1"), "1x1");
  EXPECT_EQ(size_from({"nv12", 1920, 1080}, "size", "853x-1"), "853x480");
}

TEST(OutputSize, AFactorRoundsToTheSubsampling) {
  EXPECT_EQ(size_from({"nv12", 1920, 1080}, "factor", "2"), "3840x2160");
  EXPECT_EQ(size_from({"nv12", 1920, 1080}, "factor", "1/3"), "640x360");
  EXPECT_EQ(size_from({"gray", 100, 100}, "factor", "0.332"), "33x33");
  EXPECT_EQ(size_from({"nv12", 100, 100}, "factor", "0.332"), "34x34");
  EXPECT_EQ(size_from({"nv12", 100, 100}, "factor", "0.328"), "32x32");
  EXPECT_EQ(size_from({"yuv422p", 100, 100}, "factor", "0.332"), "34x33");
}

TEST(OutputSize, AFactorOfOneKeepsAnOddSize) {
  EXPECT_EQ(size_from({"nv12", 333, 77}, "factor", "1"), "333x77");
}

TEST(OutputSize, ANegativeSideKeepsTheAspectRatio) {
  EXPECT_EQ(size_from({"gray", 1920, 1080}, "size", "-1x480"), "853x480");
  EXPECT_EQ(size_from({"gray", 1920, 1080}, "size", "-2x480"), "854x480");
  EXPECT_EQ(size_from({"nv12", 1920, 1080}, "size", "-1x480"), "854x480");
  EXPECT_EQ(size_from({"nv12", 1920, 1080}, "size", "1280x-2"), "1280x720");
  EXPECT_EQ(size_from({"nv12", 1920, 1080}, "size", "1000x-16"), "1000x560");
  EXPECT_EQ(size_from({"nv12", 1920, 1080}, "size", "1000x-3"), "1000x564");
}

TEST(OutputSize, ADerivedSideIsNeverZero) {
  EXPECT_EQ(size_from({"gray", 100, 100}, "factor", "0.001"), "1x1");
  EXPECT_EQ(size_from({"nv12", 100, 100}, "factor", "0.001"), "2x2");
  EXPECT_EQ(size_from({"nv12", 4000, 2}, "size", "100x-1"), "100x2");
}

TEST(OutputSize, ADerivedSideBeyondTheLimitIsRefused) {
  const auto is_refused = [](const char* option, const char* value) {
    return throws(GPUSCALE_ERROR_INVALID_ARGUMENT, [&] {
      size_from({"gray", 2, 40000}, option, value);
    });
  };
  EXPECT_TRUE(is_refused("factor", "2"));
  EXPECT_TRUE(is_refused("factor", "1e30"));
  EXPECT_TRUE(is_refused("size", "65535x-1"));
}

// As in "640x480 4/3", with the sample aspect ratio in its lowest terms.
std::string framed(const char* source, int width, int height, const char* options) {
  const Description output = Job::derived(describe(source, width, height), options).output;
  const int common = std::max(1, std::gcd(output.tags.sar_num, output.tags.sar_den));
  return (testing::Message() << output.width << 'x' << output.height << ' '
                             << output.tags.sar_num / common << '/' << output.tags.sar_den / common)
      .GetString();
}

TEST(OutputSize, FollowsTheCroppedAndTurnedPicture) {
  EXPECT_EQ(framed("nv12 sar=1/1", 1920, 1080, "crop=1440x1080"), "1440x1080 1/1");
  EXPECT_EQ(framed("nv12 sar=1/1", 1920, 1080, "crop=333x77+1+1"), "333x77 1/1");
  EXPECT_EQ(framed("nv12 sar=1/1", 1920, 1080, "crop=100.5x50.5 factor=4"), "402x202 1/1");
  EXPECT_EQ(framed("nv12 sar=1/1", 1920, 1080, "rotate=90 size=540x-1"), "540x960 1/1");
  EXPECT_EQ(framed("nv12 sar=32/27", 720, 480, "crop=700x400 rotate=270"), "400x700 27/32");
}

TEST(OutputSize, ADerivedSideSuitsTheOutputsSubsampling) {
  EXPECT_EQ(framed("rgb24 sar=1/1", 100, 100, "factor=0.332 format=nv12"), "34x34 1/1");
  EXPECT_EQ(framed("nv12 sar=1/1", 100, 100, "factor=0.332 format=rgb24"), "33x33 1/1");
  EXPECT_EQ(framed("nv12 sar=1/1", 100, 100, "factor=0.332 format=yuv410p"), "32x32 1/1");
}

TEST(OutputSize, StretchingKeepsTheDisplayedShape) {
  EXPECT_EQ(framed("nv12 sar=1/1", 1920, 1080, "size=1440x1080"), "1440x1080 4/3");
  EXPECT_EQ(framed("nv12 sar=32/27", 720, 480, "size=1280x720"), "1280x720 1/1");
}

TEST(OutputSize, AnyOtherFitGivesSquarePixels) {
  EXPECT_EQ(framed("nv12", 1920, 1080, "size=512x512 fit=inside"), "512x288 1/1");
  EXPECT_EQ(framed("nv12", 1920, 1080, "size=512x512 fit=inside rotate=90"), "288x512 1/1");
  EXPECT_EQ(framed("nv12 sar=32/27", 720, 480, "size=1920x1920 fit=inside"), "1920x1080 1/1");
  EXPECT_EQ(framed("nv12 sar=32/27", 720, 480, "size=333x77 fit=pad"), "333x77 1/1");
  EXPECT_EQ(framed("nv12 sar=32/27", 720, 480, "size=333x77 fit=cover"), "333x77 1/1");
}

TEST(OutputSize, OneNumberIsASquare) {
  EXPECT_EQ(framed("rgb24", 400, 300, "size=64"), framed("rgb24", 400, 300, "size=64x64"));
  EXPECT_EQ(framed("rgb24", 400, 300, "size=300 fit=inside"), "300x225 1/1");
}

TEST(OutputSize, OutsideGivesTheShortestSideTheSize) {
  EXPECT_EQ(framed("rgb24", 400, 300, "size=256 fit=outside"), "341x256 1/1");
  EXPECT_EQ(framed("rgb24", 300, 400, "size=256 fit=outside"), "256x341 1/1");
  EXPECT_EQ(framed("rgb24", 400, 300, "size=800x100 fit=outside"), "800x600 1/1");
}

TEST(OutputSize, WithoutEnlargingASmallPictureKeepsItsScale) {
  EXPECT_EQ(framed("rgb24", 400, 300, "size=512 fit=inside enlarge=0"), "400x300 1/1");
  EXPECT_EQ(framed("rgb24", 400, 300, "size=350 fit=outside enlarge=0"), "400x300 1/1");
  EXPECT_EQ(framed("rgb24", 400, 300, "size=350 fit=cover enlarge=0"), "350x300 1/1");
  EXPECT_EQ(framed("rgb24", 400, 300, "size=512 fit=pad enlarge=0"), "512x512 1/1");
  EXPECT_EQ(framed("rgb24", 400, 300, "size=200 fit=cover enlarge=0"), "200x200 1/1");
}

TEST(OutputSize, InsideNeverExceedsTheSize) {
  for (int height = 90; height <= 110; ++height) {
    const Description output = Job::derived({"nv12", 100, height}, "size=51x51 fit=inside").output;
    EXPECT_LE(std::max(output.width, output.height), 51) << output;
    EXPECT_GE(std::max(output.width, output.height), 50) << output;
  }
}

}  // namespace
}  // namespace gpuscale::test
