// Turns and fields through the CLI.
#include "hosts/harness/cli_test.hpp"
#include "hosts/harness/clips.hpp"

namespace gpuscale::test {
namespace {

using testing::ElementsAre;

using CliFraming = CliTest;

TEST_F(CliFraming, TurnsAndFlipsApplyToThePictureAsItIsShown) {
  ffmpeg("-f lavfi -i testsrc=s=48x32,format=gray -frames:v 1 -c:v png upright.mov");
  const auto shown = [&](const std::string& file, const std::string& filters) {
    return ffmpeg("-i " + file + " -vf " + filters + " -c:v pgm -f image2pipe -").out;
  };
  for (const std::string metadata :
       {"-display_rotation 90", "-display_hflip", "-display_rotation 270 -display_vflip"}) {
    ffmpeg(metadata + " -i upright.mov -c copy in.mov");
    for (const auto& [options, filters] : {std::pair{"--rotate 90", "transpose=clock"},
                                           {"--flip horizontal", "hflip"},
                                           {"--rotate -90 --flip v", "transpose=cclock,vflip"}}) {
      for (const std::string keep : {"", " --no-autorotate"}) {
        scale("in.mov -o out.png " + (options + keep));
        EXPECT_TRUE(shown("out.png", "null") == shown("in.mov", filters))
            << metadata << ' ' << options << keep;
      }
    }
  }
}

TEST_F(CliFraming, FieldsThatAreNotDeinterlacedKeepAQuarterTurnAsMetadata) {
  ffmpeg(interlaced_clip() + "upright.mp4");
  ffmpeg("-display_rotation 90 -i upright.mp4 -c copy in.mp4");
  scale("in.mp4 --deinterlace off -o out.mp4");
  EXPECT_THAT(probe("out.mp4", "stream=width:stream_side_data=rotation"),
              ElementsAre("width=96", "rotation=90"));
}

TEST_F(CliFraming, NoEnlargeOnlyShrinks) {
  make_picture("testsrc=s=64x48", "in.png");
  scale(
      "in.png --size 32x32,100x100,200x200 --fit inside --no-enlarge -o out/{width}x{height}.png");
  EXPECT_THAT(files_under("out"), ElementsAre("32x24.png", "64x48.png"));
}

TEST_F(CliFraming, FieldsAreScaledApartAndReachTheEncoder) {
  ffmpeg(interlaced_clip() + "in.mkv");
  const Description fields = Description("yuv420p", 96, 64).with("fields=top");
  gpuscale("in.mkv --size 64x48 --backend cpu -o out.y4m");
  EXPECT_THAT(probe("out.y4m", "stream=field_order"), ElementsAre("field_order=tt"));
  expect_converted(decode("out.y4m", fields.resized(64, 48)), decode("in.mkv", fields));

  gpuscale("in.mkv --flip vertical --backend cpu -o out.mp4");
  EXPECT_THAT(probe("out.mp4", "frame=interlaced_frame,top_field_first"),
              ElementsAre("interlaced_frame=1", "top_field_first=0", "interlaced_frame=1",
                          "top_field_first=0"));
}

TEST_F(CliFraming, InterlacedH264IsSubsampledOnlyAsFarAsItsFieldsAllow) {
  ffmpeg(interlaced_clip() + "in.mkv");
  gpuscale("in.mkv --size 64x46 --backend cpu -o out.mp4");
  EXPECT_THAT(probe("out.mp4", "stream=height,pix_fmt"),
              ElementsAre("height=46", "pix_fmt=yuv422p"));
}

}  // namespace
}  // namespace gpuscale::test
