// Reading .cube files.
#include "options/cube_file.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "fuzz/checks.hpp"
#include "support/patterns.hpp"

namespace gpuscale::test {
namespace {

using namespace std::string_literals;

const std::string kClean = "LUT_1D_SIZE 2\n0 0.25 0\n1 0.5 1\n";

std::vector<float> numbers_in(const std::string& text) {
  const gs::Lut lut = gs::parse_cube(text, "test.cube");
  std::vector<float> numbers{lut.grids.curves.scale[0], lut.grids.curves.offset[0]};
  for (const gs::LutEntry& entry : lut.entries)
    numbers.insert(numbers.end(), entry.rgb, entry.rgb + 3);
  return numbers;
}

std::string fault_in(const std::string& text) {
  try {
    gs::parse_cube(text, "test.cube");
  } catch (const gs::Error& error) {
    return error.what();
  }
  return "";
}

TEST(CubeFile, IsReadAsProgramsSaveIt) {
  std::string utf16 = "\xff\xfe";
  for (const char letter : kClean) utf16.append({letter, '\0'});
  EXPECT_THAT(numbers_in(kClean), testing::ElementsAre(1, 0, 0, 0.25, 0, 1, 0.5, 1));
  for (
      const std::string& text :
      {"\xef\xbb\xbf" + kClean, utf16,
       "# made by hand\r\nTITLE \"é # 1\"\r\nLUT_1D_SIZE 2 \r\n\r\n0\t0.25\t0\r\n1 0.5 1"s,
       "lut_1d_size 2\rDOMAIN_MIN 0 0 0\rDOMAIN_MAX 1.0 1.0 1.0\r -0 2.5E-1 +0 # black\r1. .5 1\r"s,
       "LUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE 0,0 1,0\n0,0 0,25 0,0\n1, 0.5, 1\n"s}) {
    EXPECT_EQ(numbers_in(text), numbers_in(kClean)) << text;
  }
}

TEST(CubeFile, DomainsAndVideosRangeMoveTheGrid) {
  EXPECT_THAT(numbers_in("LUT_1D_INPUT_RANGE -1 3\n" + kClean),
              testing::ElementsAre(0.25, 0.25, 0, 0.25, 0, 1, 0.5, 1));
  const std::vector<float> video = numbers_in("LUT_IN_VIDEO_RANGE\nLUT_OUT_VIDEO_RANGE\n" + kClean);
  EXPECT_FLOAT_EQ(video[0] + video[1], 940.0 / 1023);
  EXPECT_FLOAT_EQ(video[2], -64.0 / 876);
}

TEST(CubeFile, AFaultIsNamedWithItsLine) {
  const std::pair<std::string, std::string> cases[] = {
      {"LUT_1D_SIZE 2\n0 0\n", "line 2: a number is missing"},
      {"LUT_1D_SIZE 2\r\n\r\n0 0 nan\r\n", "line 3: expected a number"},
      {"LUT_1D_SIZE 2\n0 0 0 0\n", "line 2: there is more"},
      {"LUT_3D_SIZE 2\n0 0 0\n", "line 2: it ends after 1 entries of 8"},
      {"LUT_3D_SIZE 5000\n", "line 1: expected a size from 2 to 129"},
      {"0 0 0\n", "line 1: an entry comes before"},
      {kClean + "1 1 1\n", "line 4: there are more entries"},
      {"DOMAIN_MAX 0 1 1\n" + kClean, "not above its minimum"},
      {"<?xml?>\n", "line 1: expected a keyword"},
      {"", "there is no LUT_1D_SIZE"}};
  for (const auto& [text, fault] : cases) EXPECT_THAT(fault_in(text), testing::HasSubstr(fault));
}

TEST(CubeFile, AnyTextIsReadOrRefused) {
  constexpr const char* kPieces[] = {
      "\n", "\r", " ", "2", "1e9", "-", ",", "#", "LUT_3D_SIZE ", "DOMAIN_MIN ", "0 0 0\n", "\xff"};
  Random random(1);
  int read = 0;
  for (int run = 0; run < 20'000; ++run) {
    std::string text = kClean;
    for (int edit = random.between(1, 3); edit > 0; --edit)
      text.replace(random.between(0, static_cast<int>(text.size())), random.between(0, 2),
                   random.pick(kPieces));
    ASSERT_NO_THROW(read += check_cube(std::vector<uint8_t>(text.begin(), text.end())) ? 1 : 0)
        << text;
  }
  EXPECT_GT(read, 500);
}

}  // namespace
}  // namespace gpuscale::test
