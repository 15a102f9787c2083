// The files that the CLI reads and writes, and what it says about itself.
#include <gpuscale/gpuscale.hpp>

#include "hosts/harness/clips.hpp"
#include "hosts/harness/host_test.hpp"
#include "support/gpu.hpp"

namespace gpuscale::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

class CliFiles : public HostTest {
 protected:
  Outcome scale(const std::string& arguments) const {
    return gpuscale(arguments + " --backend cpu");
  }

  void make_picture(const std::string& source, const std::string& file) const {
    ffmpeg("-f lavfi -i " + source + " -frames:v 1 -update 1 " + file);
  }

  void make_clip_with_audio() const {
    ffmpeg("-f lavfi -i sine=d=0.4 " + h264_clip("96x64", 10) + "-c:a aac in.mp4");
  }

  std::string codec_and_format(const std::string& file) const {
    const auto entries = probe(file, "stream=codec_name,pix_fmt");
    return split(entries.at(0), '=').at(1) + ' ' + split(entries.at(1), '=').at(1);
  }
};

TEST_F(CliFiles, TheExtensionPicksTheEncoder) {
  ffmpeg(h264_clip("96x64") + "in.mp4");
  for (const auto& [file, expected] :
       std::vector<std::pair<std::string, std::string>>{{"out.mp4", "h264 yuv420p"},
                                                        {"out.MKV", "h264 yuv420p"},
                                                        {"out.ts", "h264 yuv420p"},
                                                        {"out.avi", "h264 yuv420p"},
                                                        {"out.webm", "vp9 yuv420p"},
                                                        {"out.y4m", "rawvideo yuv420p"},
                                                        {"out.png", "png rgb24"},
                                                        {"out.jpg", "mjpeg yuvj420p"},
                                                        {"out.webp", "webp yuv420p"}}) {
    EXPECT_EQ(scale("in.mp4 --factor 2 -o " + file).err, "");
    EXPECT_EQ(codec_and_format(file), expected);
  }
}

TEST_F(CliFiles, AVideoGivesItsFirstFrameToAPicture) {
  ffmpeg(h264_clip("96x64", 20) + "-pix_fmt gray -c:v ffv1 in.mkv");
  scale("in.mkv --factor 2 -o out.png");
  expect_scaled(decode("out.png", {"gray", 192, 128}), {decode("in.mkv", {"gray", 96, 64}).at(0)});
}

TEST_F(CliFiles, H264GetsFourTwoZeroUnlessTheSizeIsOdd) {
  make_picture("testsrc=s=64x48", "in.png");
  EXPECT_EQ(scale("in.png -o even.mp4").err, "");
  EXPECT_THAT(scale("in.png --size 33x25 -o odd.mp4").err, HasSubstr("warning: writing yuv444p"));
  EXPECT_EQ(scale("in.png --size 33x25 --format yuv444p -o asked.mp4").err, "");
  EXPECT_EQ(codec_and_format("even.mp4"), "h264 yuv420p");
  EXPECT_THAT(probe("odd.mp4", "stream=width,height,pix_fmt"),
              ElementsAre("width=33", "height=25", "pix_fmt=yuv444p"));
}

TEST_F(CliFiles, ACutVideoGetsOneWarning) {
  ffmpeg(h264_clip("96x64", 25) + "in.mkv");
  write_file(folder() / "cut.mkv",
             read_file(folder() / "in.mkv")
                 .substr(0, std::filesystem::file_size(folder() / "in.mkv") * 3 / 4));
  EXPECT_EQ(scale("cut.mkv -o out.mp4").err,
            "gpuscale: warning: cut.mkv is damaged, so frames may be missing or wrong: File ended "
            "prematurely\n");
}

TEST_F(CliFiles, CorruptFramesGetOneWarning) {
  ffmpeg("-f lavfi -i testsrc2=s=320x240:d=1 -c:v mpeg2video -threads 1 in.mkv");
  ffmpeg("-i in.mkv -c copy -bsf:v noise=amount=300*not(key) noisy.mkv");
  EXPECT_THAT(scale("noisy.mkv -o out.mp4").err,
              testing::MatchesRegex("gpuscale: warning: noisy.mkv is damaged[^\n]+: [^\n]+\n"));
}

TEST_F(CliFiles, AColourSurvivesTheChangesOfMatrixAndRange) {
  make_picture("color=0xc04020:s=64x48,format=rgb24", "in.png");
  scale("in.png -o video.mp4");
  scale("video.mp4 -o photo.jpg");
  scale("photo.jpg -o out.png");
  const Description rgb("rgb24", 64, 48);
  expect_near(decode("out.png", rgb).at(0), decode("in.png", rgb).at(0), 3);
}

TEST_F(CliFiles, APaletteIsScaledAsRgb) {
  make_picture("testsrc=s=64x48,format=pal8", "in.png");
  EXPECT_EQ(scale("in.png --factor 2 -o out.png").err, "");
  expect_scaled(decode("out.png", {"rgb24", 128, 96}), decode("in.png", {"rgb24", 64, 48}));
}

TEST_F(CliFiles, AJpegKeepsAnOrientationThatIsNotApplied) {
  ffmpeg(h264_clip("96x64") + "upright.mp4");
  ffmpeg("-display_rotation 90 -i upright.mp4 -c copy in.mp4");
  scale("in.mp4 -o first.jpg");
  scale("first.jpg --factor 2 --no-autorotate -o second.jpg");
  EXPECT_THAT(probe("second.jpg", "frame=width:frame_side_data=rotation"),
              ElementsAre("width=192", "rotation=90"));
}

TEST_F(CliFiles, AudioIsCopied) {
  make_clip_with_audio();
  scale("in.mp4 --factor 2 -o out.mp4");
  const auto audio_of = [&](const std::string& file) {
    return ffmpeg("-i " + file + " -map a -c copy -f framecrc -").out;
  };
  EXPECT_EQ(audio_of("out.mp4"), audio_of("in.mp4"));
}

TEST_F(CliFiles, AudioThatDoesNotFitGetsAWarning) {
  make_clip_with_audio();
  EXPECT_THAT(scale("in.mp4 -o out.webm").err, HasSubstr("warning: leaving out the aac audio"));
  EXPECT_THAT(probe("out.webm", "stream=codec_type", "a"), ElementsAre());
}

TEST_F(CliFiles, NamesAreOnlyNames) {
  const std::string input = "pipe:0 %d {a}*é.jpg";  // and it is not even a JPEG
  const std::string output = "file:100% %03d.png";
  make_picture("testsrc=s=64x48", "in.png");
  std::filesystem::rename(folder() / "in.png", folder() / input);

  const Outcome outcome = run({"gpuscale", input, "--factor=2", "--backend=cpu", "-o", output});
  ASSERT_EQ(outcome.exit_code, 0) << outcome;
  ASSERT_THAT(files(), UnorderedElementsAre(input, output));
  std::filesystem::rename(folder() / output, folder() / "out.png");
  EXPECT_THAT(probe("out.png", "stream=width"), ElementsAre("width=128"));
}

TEST_F(CliFiles, TheExtensionNamesATypeThatHasNoSignature) {
  make_picture("testsrc=s=64x48", "in.tga");
  scale("in.tga --factor 2 -o out.png");
  expect_scaled(decode("out.png", {"rgb24", 128, 96}), decode("in.tga", {"rgb24", 64, 48}));
}

using CliAbout = HostTest;

TEST_F(CliAbout, HelpListsEachCoreOption) {
  const std::string help = gpuscale("--help").out;
#define EXPECT_LISTED(name, text) EXPECT_THAT(help, HasSubstr(text));
  GPUSCALE_FOR_EACH_OPTION(EXPECT_LISTED)
#undef EXPECT_LISTED
  EXPECT_THAT(help, HasSubstr("--pad-color"));
}

TEST_F(CliAbout, VersionIsTheLibrarys) {
  EXPECT_EQ(gpuscale("--version").out, std::string("gpuscale ") + gpuscale_version() + '\n');
}

TEST_F(CliAbout, DevicesSaysWhyThereIsNone) {
  hide_gpus();
  EXPECT_THAT(gpuscale("--devices").out, testing::MatchesRegex("No GPU: [^\n]+\n"));
}

TEST_F(CliAbout, DevicesListsEachGpu) {
  GPUSCALE_SKIP_WITHOUT_GPU();
  const std::vector<std::string> lines = split(gpuscale("--devices").out, '\n');
  ASSERT_EQ(lines.size(), list_gpus().size());
  EXPECT_THAT(lines[0], HasSubstr(list_gpus()[0].name));
  EXPECT_THAT(lines[0],
              testing::MatchesRegex("0: .+, compute capability [0-9]+\\.[0-9], [0-9]+ MiB, "
                                    "driver for CUDA [0-9]+\\.[0-9]+"));
}

TEST_F(CliAbout, TheCpuFallbackIsReportedOnce) {
  hide_gpus();
  ffmpeg(h264_clip("96x64") + "in.mp4");
  EXPECT_THAT(gpuscale("in.mp4 --factor 2 -o out.mp4").err,
              testing::MatchesRegex("gpuscale: warning: scaling on the CPU: [^\n]+\n"));
}

}  // namespace
}  // namespace gpuscale::test
