#include "hosts/harness/still_test.hpp"

#include "support/patterns.hpp"

namespace gpuscale::test {

void StillTest::SetUp() {
  if (shell("command -v vips").exit_code != 0) GTEST_SKIP() << "vips is not installed";
  make_picture("testsrc2=s=150x100,format=gbrp,eq=saturation=0.6,gblur=sigma=3,format=rgb24",
               "rgb.png");
  ffmpeg("-i rgb.png -vf format=gbrap,geq=r='r(X,Y)':a='40+X+Y/2' -pix_fmt rgba rgba.png");
  sh("mogrify -strip rgb.png rgba.png");
}

std::string StillTest::size_of(const std::string& file) const {
  return sh(concat("echo -n $(vipsheader -f width ", file, ")x$(vipsheader -f height ", file, ")"));
}

Picture StillTest::codes_of(const std::string& file, const std::string& format) const {
  const std::vector<std::string> sides = probe(file, "stream=width,height");
  const auto side = [&](size_t index) { return std::stoi(split(sides.at(index), '=').at(1)); };
  return decode(file, {format, side(0), side(1)}).at(0);
}

Picture StillTest::seen_by_vips(const std::string& file) const {
  sh(concat("vips autorot ", file, R"( upright.v &&
      if [[ $(vipsheader -a upright.v) =~ icc-profile-data|interpretation:\ cmyk ]]; then
        vips icc_transform upright.v srgb.v srgb --embedded --intent perceptual
      else
        vips colourspace upright.v srgb.v srgb
      fi &&
      vips copy srgb.v 'srgb.png[strip]' &&
      convert srgb.png -background '#c0c0c0' -flatten -type truecolor -depth 16 seen.ppm)"));
  // ImageMagick would round down.
  const Picture deep = codes_of("seen.ppm", "rgb48");
  return draw(
      {"rgb24", deep.description.width, deep.description.height},
      [&](size_t channel, int x, int y) { return deep.channels[channel].at(x, y) / 257.0; });
}

Picture StillTest::seen_by_us(const std::string& file) const {
  EXPECT_EQ(scale(file + " --background #c0c0c0 --format rgb24 --dither none -o ours.ppm").err, "");
  return codes_of("ours.ppm");
}

void StillTest::expect_like_vips(const std::string& file, double mean_codes) const {
  EXPECT_LE(mean_difference(seen_by_us(file), seen_by_vips(file)), mean_codes) << file;
}

void StillTest::make_with_profile(const std::string& name, const std::string& profile) const {
  write_file(folder() / (name + ".icc"), profile);
  sh(concat("vips pngsave rgb.png ", name, ".png --profile ", name, ".icc"));
}

}  // namespace gpuscale::test
