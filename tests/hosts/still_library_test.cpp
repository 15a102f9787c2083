// Folders of photographs, as people keep them.
#include "hosts/harness/clips.hpp"
#include "hosts/harness/still_test.hpp"

namespace gpuscale::test {
namespace {

using testing::ElementsAre;

using StillLibrary = StillTest;

TEST_F(StillLibrary, AFolderTakesEveryType) {
  sh("mkdir in && for name in a.jpg b.heic c.avif d.jxl e.tif f.webp; do "
     "vips copy rgb.png in/$name || exit; done && vips copy rgba.png in/g.heic && "
     "convert rgba.png -resize 32x32 in/h.ico");
  EXPECT_EQ(scale("in --size 300 --fit inside -o thumbs/").err, "");
  EXPECT_THAT(files_under("thumbs"), ElementsAre("a.jpg", "b.jpg", "c.avif", "d.jpg", "e.tif",
                                                 "f.webp", "g.png", "h.png"));
  EXPECT_EQ(size_of("thumbs/b.jpg"), "300x200");
}

TEST_F(StillLibrary, ALivePhotoGivesItsStill) {
  sh("mkdir in && vips copy rgb.png in/IMG_1.jpg && mv in/IMG_1.jpg in/IMG_1.JPG");
  ffmpeg(h264_clip("64x48") + "in/IMG_1.MOV");
  ffmpeg(h264_clip("64x48") + "in/IMG_2.MOV");
  scale("in -o thumbs/{name}.jpg");
  EXPECT_THAT(files_under("thumbs"), ElementsAre("IMG_1.jpg", "IMG_2.jpg"));
  EXPECT_EQ(size_of("thumbs/IMG_1.jpg"), "150x100");
}

TEST_F(StillLibrary, PatternsChooseTheFiles) {
  sh("mkdir -p in/old && for name in a.png B.PNG c.jpg old/d.png; do cp rgb.png in/$name; done");
  scale("in --include *.png --exclude old -o one/{name}.ppm");
  EXPECT_THAT(files_under("one"), ElementsAre("B.ppm", "a.ppm"));
  scale("in --exclude *.png -o two/{name}.ppm");
  EXPECT_THAT(files_under("two"), ElementsAre("c.ppm"));
}

TEST_F(StillLibrary, AListsTrailingSpacesCountOnlyForAFileThatHasThem) {
  sh("cp rgb.png a.png && cp rgb.png b && convert rgb.png -resize 20x20! 'png:b '");
  write_file(folder() / "list", "a.png  \nb \n");
  scale("--from list -o out/{name}.png");
  EXPECT_THAT(files_under("out"), ElementsAre("a.png", "b .png"));
}

TEST_F(StillLibrary, SizesAreTheNearest) {
  sh("convert rgb.png -resize 400x300! in.jpg");
  for (const auto& [options, size] : {std::pair{"--size 300 --fit inside", "300x225"},
                                      {"--size 256 --fit outside", "341x256"},
                                      {"--size 64 --fit cover", "64x64"},
                                      {"--size 350 --fit cover --no-enlarge", "350x300"},
                                      {"--size 512 --fit pad --no-enlarge", "512x512"}}) {
    scale(concat("in.jpg -o out.jpg ", options));
    EXPECT_EQ(size_of("out.jpg"), size) << options;
  }
  EXPECT_LE(codes_of("out.jpg").channels[0].at(40, 256), 2);  // a bar, as the picture has not grown
}

}  // namespace
}  // namespace gpuscale::test
