// Input past a limit is refused, and its message names the limit.
#include "hosts/harness/cli_test.hpp"

namespace gpuscale::test {
namespace {

using testing::HasSubstr;

using CliLimits = CliTest;

TEST_F(CliLimits, MaxPixelsGuardsEveryDecoderExactly) {
  for (const std::string file :
       {"in.png", "in.bmp", "in.tiff", "in.webp", "in.exr", "in.ppm", "in.gif", "in.y4m", "in.mp4",
        "in.h264", "in.ts", "in.mpg", "in.flv", "in.webm", "in.mov"}) {
    ffmpeg("-f lavfi -i color=s=200x100 -frames:v 1 -update 1 " + file);
    expect_failure(file + " --max-pixels 19999 --backend cpu -o out.jpg", kFailed,
                   "200x100 is too large: the limit is 19999 pixels");
    scale(file + " --max-pixels 20000 --discard");
  }
}

TEST_F(CliLimits, AStreamThatGrowsPastMaxPixelsIsRefused) {
  for (const std::string codec : {"libx264 -f h264", "mpeg2video -f mpeg2video"}) {
    succeeded(shell(
        "for size in 64x64 320x240; do ffmpeg -v error -f lavfi -i testsrc2=s=$size:d=6 -c:v " +
        codec + " -; done >in"));
    expect_failure("in --max-pixels 10000 --backend cpu -o out.y4m", kFailed,
                   "320x240 is too large");
  }
}

TEST_F(CliLimits, ATinyFileWithAHugeCanvasIsRefusedByItsHeader) {
  using namespace std::string_literals;
  write_file(folder() / "in.gif",
             "GIF89a\x80>\x80>\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\1\0\1\0\0\2\2D\1\0;"s);
  expect_failure("in.gif --max-pixels 1000000 --backend cpu -o out.jpg", kFailed,
                 "16000x16000 is too large");
}

TEST_F(CliLimits, AConstantRateRefusesAGapOfHours) {
  ffmpeg(
      "-f lavfi -i color=s=32x32:d=1 -vf setpts=PTS+gte(N\\,10)*36000/TB -fps_mode passthrough "
      "in.mkv");
  for (const std::string output : {"--fps 25 --discard", "-o out.y4m"})
    expect_failure("in.mkv --backend cpu " + output, kFailed,
                   "copies of frames; the limit is 36000");
  scale("in.mkv -o out.mkv");
  EXPECT_EQ(frame_sums("out.mkv").size(), 25);
}

TEST_F(CliLimits, ManyLongGapsAreRefusedAsOneIs) {
  ffmpeg("-f lavfi -i testsrc2=s=32x32:d=1,setpts=N*1400/TB -fps_mode passthrough in.mkv");
  expect_failure("in.mkv --fps 25 --backend cpu --discard", kFailed, "the limit is 36000");
}

TEST_F(CliLimits, AGapThatMp4CannotHoldIsNamed) {
  ffmpeg(
      "-f lavfi -i testsrc2=s=32x32:d=1 -vf setpts=PTS+gte(N\\,9)*360000/TB -fps_mode passthrough "
      "in.mkv");
  expect_failure("in.mkv --backend cpu -o out.mp4", kFailed, "a gap of 360000 seconds");
}

TEST_F(CliLimits, MuchSoundBeforeTheFirstFrameIsAllKept) {
  ffmpeg(
      "-itsoffset 60 -f lavfi -i color=s=32x32:d=0.2 -f lavfi -i sine=d=61:r=96000 -c:a pcm_s32le "
      "-fps_mode passthrough in.mkv");
  scale("in.mkv -o out.mkv");
  EXPECT_EQ(ffmpeg("-i out.mkv -map a -c copy -f md5 -").out,
            ffmpeg("-i in.mkv -map a -c copy -f md5 -").out);
}

TEST_F(CliLimits, ThreadsFollowTheAffinity) {
  ffmpeg("-f lavfi -i testsrc2=s=320x240:d=0.2 in.y4m");
  const Outcome outcome =
      succeeded(shell("core=$(taskset -cp $$ | grep -oE '[0-9]+$'); taskset -c $core gpuscale "
                      "in.y4m --backend cpu --explain -o out.mp4"));
  EXPECT_THAT(outcome.out, HasSubstr(", 1 thread)"));
  EXPECT_THAT(read_file(folder() / "out.mp4"), HasSubstr(" threads=1 "));
}

}  // namespace
}  // namespace gpuscale::test
