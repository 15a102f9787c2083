// Each type of still and of animation, as other programs read it.
#include "hosts/harness/still_test.hpp"

namespace gpuscale::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

using StillWriting = StillTest;

TEST_F(StillWriting, EachTypeLooksLikeItsSource) {
  for (const std::string file : {"out.png", "out.tif", "out.webp", "out.avif"}) {
    EXPECT_EQ(scale("rgba.png -o " + file).err, "");
    EXPECT_LE(mean_difference(seen_by_vips(file), seen_by_vips("rgba.png")), 1.5) << file;
  }
}

TEST_F(StillWriting, LosslessLosesNothing) {
  sh("convert -seed 1 -size 61x47 xc: -alpha set -channel RGBA +noise random -strip png32:in.png");
  for (const std::string job :
       {"out.webp --lossless", "out.webp -x lossless=1", "out.avif --lossless", "out.tif"}) {
    scale("in.png -o " + job);
    sh("vips copy " + split(job, ' ')[0] + " back.png");
    EXPECT_LE(mean_difference(codes_of("back.png", "rgba"), codes_of("in.png", "rgba")), 0) << job;
  }
}

TEST_F(StillWriting, SixteenBitsStay) {
  sh("convert -seed 1 -size 61x47 xc: +noise random -strip png48:in.png");
  scale("in.png -o out.tif");
  scale("out.tif -o out.png");
  EXPECT_EQ(frame_sums("out.png"), frame_sums("in.png"));
}

TEST_F(StillWriting, AProgressiveJpegHasTheSamePixels) {
  scale("rgb.png -o plain.jpg");
  scale("rgb.png --progressive -o out.jpg");
  EXPECT_EQ(sh("vipsheader -f jpeg-multiscan out.jpg"), "1\n");
  EXPECT_LE(mean_difference(seen_by_vips("out.jpg"), seen_by_vips("plain.jpg")), 0);
}

TEST_F(StillWriting, AnOptionThatTheTypeLacksIsRefused) {
  expect_failure("rgb.png --lossless -o out.jpg", kWrongUsage, "lossless");
  expect_failure("rgb.png -x compression_level=7 -o out.webp", kWrongUsage, "from 0 to 6");
}

TEST_F(StillWriting, AnAnimationKeepsItsFramesDelaysAndPlays) {
  sh("convert -loop 3 -size 40x30 -delay 7 xc:red -delay 30 xc:lime -delay 12 xc:blue 0.gif");
  const auto expect_whole = [&](const std::string& file) {
    scale(file + " -o back.webp --lossless");
    EXPECT_EQ(sh("vipsheader -f delay 'back.webp[n=-1]'"), "70 300 120 \n") << file;
    EXPECT_EQ(sh("vipsheader -f loop back.webp"), sh("vipsheader -f loop 0.gif")) << file;
    sh("vips copy 'back.webp[page=2]' last.png");
    EXPECT_GT(codes_of("last.png").channels[2].at(5, 5), 240) << file;
  };
  std::string previous = "0.gif";
  for (const std::string file : {"1.webp", "2.apng", "3.gif", "4.apng", "5.webp", "6.gif"}) {
    EXPECT_EQ(scale(concat(std::exchange(previous, file), " -o ", file)).err, "");
    expect_whole(file);
  }
  scale("2.apng -o 7.png");
  expect_whole("7.png");
}

TEST_F(StillWriting, UnevenDelaysAreNotEvenedOut) {
  sh("convert -size 8x8 -delay 5 xc:red -delay 7 xc:lime -delay 13 xc:blue -delay 20 xc:red "
     "-delay 11 xc:white in.gif");
  scale("in.gif -o out.webp");
  EXPECT_EQ(sh("vipsheader -f delay 'out.webp[n=-1]'"), "50 70 130 200 110 \n");
}

TEST_F(StillWriting, AnAnimationsClearPartsStayClear) {
  sh("convert -size 64x64 xc:none -fill red -draw 'rectangle 20,20 39,39' png32:sprite.png");
  for (const std::string first : {"xc:lime", "xc:none -fill blue -draw 'rectangle 50,50 60,60'"}) {
    sh(concat("convert -size 64x64 ", first,
              " png32:first.png && img2webp first.png sprite.png -o in.webp"));
    for (const std::string file : {"out.gif", "out.webp", "out.apng", "out.avif"}) {
      scale("in.webp -o " + file);
      scale(file + " -o frames/{frame}.png");
      const Grid<float> alpha = codes_of("frames/000002.png", "rgba").channels[3];
      EXPECT_THAT((std::array{alpha.at(2, 2), alpha.at(30, 30)}), ElementsAre(0, 255)) << file;
    }
  }
}

TEST_F(StillWriting, LosslessAndProgressiveSuitAMixedFolder) {
  sh("mkdir in && for type in png tif webp; do vips copy rgb.png in/a.$type; done");
  scale("in --lossless --progressive -o out/");
  EXPECT_THAT(files_under("out"), ElementsAre("a.png", "a.tif", "a.webp"));
}

TEST_F(StillWriting, PagesGoIntoATiffOrIntoNumberedFiles) {
  sh("convert rgb.png '(' rgb.png -resize 40x60! ')' in.tif");
  EXPECT_EQ(scale("in.tif --factor 0.5 -o pages/{frame}.png").err, "");
  const std::vector<std::string> pages = files_under("pages");
  ASSERT_EQ(pages.size(), 2);
  EXPECT_EQ(size_of("pages/" + pages[0]), "75x50");
  EXPECT_EQ(size_of("pages/" + pages[1]), "20x30");

  EXPECT_EQ(scale("in.tif --factor 0.5 -o out.tif").err, "");
  EXPECT_EQ(size_of("out.tif[page=1]"), "20x30");
  EXPECT_THAT(scale("in.tif -o out.jpg").err, HasSubstr("only the first page"));
}

TEST_F(StillWriting, TransparentBarsAreTransparent) {
  sh("vips copy rgb.png in.jpg");
  for (const std::string file : {"out.png", "out.webp", "out.avif", "out.tif", "out.gif"}) {
    scale("in.jpg --size 60 --fit pad --pad-color transparent -o " + file);
    sh("vips copy " + file + " back.png");
    const Grid<float> alpha = codes_of("back.png", "rgba").channels[3];
    EXPECT_THAT((std::array{alpha.at(30, 2), alpha.at(30, 30)}), ElementsAre(0, 255)) << file;
  }
  scale("in.jpg --size 60 --fit pad --pad-color transparent -o out.ppm");
  EXPECT_EQ(codes_of("out.ppm").channels[0].at(30, 2), 255);
}

}  // namespace
}  // namespace gpuscale::test
