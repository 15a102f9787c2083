// What `size` and `factor` make of a source.
#include <gpuscale/gpuscale.hpp>

#include "core/harness/refusal.hpp"
#include "support/picture.hpp"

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

}  // namespace
}  // namespace gpuscale::test
