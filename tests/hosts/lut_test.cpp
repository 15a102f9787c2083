// LUTs, beside FFmpeg's lut3d and lut1d.
#include <cmath>
#include <sstream>

#include "hosts/harness/film_test.hpp"

namespace gpuscale::test {
namespace {

class Lut : public FilmTest {
 protected:
  void SetUp() override {
    FilmTest::SetUp();
    if (IsSkipped()) return;
    make_picture("allrgb,scale=256:256:flags=neighbor,noise=alls=90,format=rgb24", "in.png");
  }

  static std::string entry(double red, double green, double blue) {
    std::ostringstream text;
    text << std::sqrt(red) * (1 - green * blue / 3) << ' ' << std::abs(std::sin(2 * green + red))
         << ' ' << blue * blue + 0.1 * red << '\n';
    return text.str();
  }

  static std::string cube(int size) {
    std::string text;
    for (int index = 0; index < size * size * size; ++index) {
      const std::div_t low = std::div(index, size);
      const std::div_t high = std::div(low.quot, size);
      text += entry(low.rem / (size - 1.0), high.rem / (size - 1.0), high.quot / (size - 1.0));
    }
    return text;
  }

  static std::string curves(int size) {
    std::string text;
    for (int index = 0; index < size; ++index)
      text += entry(index / (size - 1.0), index / (size - 1.0) / 3, 0.9 * index / (size - 1.0));
    return text;
  }

  void expect_as(const std::string& ours, const std::string& theirs) const {
    ffmpeg("-i in.png -vf cuda_colorspace=backend=" + GetParam() + ":lut=" + ours + " ours.png");
    ffmpeg("-i in.png -vf format=gbrp,cuda_colorspace=backend=cpu:format=gbrpf32," + theirs +
           ",cuda_colorspace=backend=cpu:format=rgb24:dither=none theirs.png");
    const Description rgb("rgb24", 256, 256);
    expect_near(decode("ours.png", rgb).at(0), decode("theirs.png", rgb).at(0), 1);
  }
};

TEST_P(Lut, ACubeAgreesWithFfmpegs) {
  for (const int size : {2, 17, 33}) {
    write_file(folder() / "look.cube", "LUT_3D_SIZE " + std::to_string(size) + '\n' + cube(size));
    for (const std::string path : {"auto", "general"})
      expect_as(GetParam() == "cpu" ? "look.cube" : "look.cube:path=" + path, "lut3d=look.cube");
  }
}

TEST_P(Lut, CurvesAgreeWithFfmpegsAloneAndBeforeACube) {
  write_file(folder() / "curves.cube", "LUT_1D_SIZE 40\n" + curves(40));
  write_file(folder() / "cube.cube", "LUT_3D_SIZE 9\n" + cube(9));
  write_file(folder() / "both.cube", "LUT_1D_SIZE 40\nLUT_3D_SIZE 9\n" + curves(40) + cube(9));
  expect_as("curves.cube", "lut1d=curves.cube");
  expect_as("both.cube", "lut1d=curves.cube,lut3d=cube.cube");
}

TEST_P(Lut, ComesAfterToneMappingAndScaling) {
  write_file(folder() / "look.cube", "LUT_3D_SIZE 5\n" + cube(5));
  const std::string job =
      "in.png --in-transfer pq --tonemap auto --factor 0.5 --antiring 1 --format gbrp16 --codec "
      "ffv1 ";
  convert(job + "--lut look.cube -o ours.mkv");
  convert(job + "-o plain.mkv");
  ffmpeg("-i plain.mkv -vf lut3d=look.cube -c:v ffv1 theirs.mkv");
  const Description rgb("gbrp16le", 128, 128);
  expect_near(decode("ours.mkv", rgb).at(0), decode("theirs.mkv", rgb).at(0), 256);
}

TEST_P(Lut, ABadFileIsNamedWithItsLine) {
  write_file(folder() / "bad.cube", "LUT_3D_SIZE 2\n0 0 x\n");
  expect_failure("in.png --lut bad.cube -o out.png", kWrongUsage, "bad.cube, line 2");
  expect_failure("in.png --lut none.cube -o out.png", kWrongUsage, "cannot read the lut none.cube");
  expect_ffmpeg_refuses("-i in.png -vf cuda_scale=lut=bad.cube -f null -", "bad.cube, line 2");
}

INSTANTIATE_TEST_SUITE_P(On, Lut, kBackends, name_of_backend);

}  // namespace
}  // namespace gpuscale::test
