// The files that the CLI reads and writes.
#include "hosts/harness/cli_test.hpp"
#include "hosts/harness/clips.hpp"

namespace gpuscale::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

class CliFiles : public CliTest {
 protected:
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

TEST_F(CliFiles, AnOddSizeThatWasNotAskedForBecomesEven) {
  make_picture("testsrc=s=65x49", "in.png");
  for (const auto& [options, size] :
       {std::pair{"", "64x48"}, {"--size 33x99 --fit inside ", "32x24"}}) {
    EXPECT_THAT(scale(std::string(options) + "in.png -o out.mp4").err,
                HasSubstr(std::string("warning: scaling to ") + size));
    EXPECT_EQ(codec_and_format("out.mp4"), "h264 yuv420p");
    const std::vector<std::string> sides = split(size, 'x');
    EXPECT_THAT(probe("out.mp4", "stream=width,height"),
                ElementsAre("width=" + sides[0], "height=" + sides[1]));
  }
}

TEST_F(CliFiles, AMastersFormatBecomesOneThatPlayersShow) {
  for (const auto& [format, options, expected] :
       {std::tuple{"yuv422p10", "", "h264 yuv420p"},
        {"yuv420p10", "", "h264 yuv420p"},
        {"yuv444p", "", "h264 yuv420p"},
        {"gray", "", "h264 yuv420p"},
        {"yuv422p10", "--codec hevc ", "hevc yuv420p10le"},
        {"yuv422p10", "--in-transfer pq ", "hevc yuv420p10le"},
        {"yuv422p10", "--in-transfer pq --tonemap hable ", "h264 yuv420p"},
        {"yuv422p10", "--format yuv422p10 ", "h264 yuv422p10le"}}) {
    ffmpeg(h264_clip("96x64") + "-c:v ffv1 -pix_fmt " + format + " in.mkv");
    EXPECT_EQ(scale(std::string(options) + "in.mkv -o out.mp4").err, "");
    EXPECT_EQ(codec_and_format("out.mp4"), expected) << format << ' ' << options;
  }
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
  scale("in.mp4 --no-autorotate -o first.jpg");
  scale("first.jpg --factor 2 --no-autorotate -o second.jpg");
  EXPECT_THAT(probe("second.jpg", "frame=width:frame_side_data=rotation"),
              ElementsAre("width=192", "rotation=90"));
}

TEST_F(CliFiles, ALinkIsWrittenThrough) {
  make_picture("testsrc=s=64x48", "store/in.png");
  std::filesystem::create_symlink("store/out.png", folder() / "link.png");
  for (const std::string width : {"32", "16"}) {
    scale("store/in.png -o link.png --size " + width + "x-1");
    EXPECT_TRUE(std::filesystem::is_symlink(folder() / "link.png"));
    EXPECT_THAT(probe("store/out.png", "stream=width"), ElementsAre("width=" + width));
  }
}

TEST_F(CliFiles, AGifMovesAndKeepsItsColours) {
  ffmpeg(
      "-f lavfi -i color=s=64x48:r=10:d=0.5,format=gbrp,geq=r=50*N:g=8*floor(X/8):b=99 -c:v png "
      "in.mov");
  scale("in.mov -o out.gif");
  const std::vector<Picture> frames = decode("out.gif", {"rgb24", 64, 48});
  expect_scaled(frames, decode("in.mov", {"rgb24", 64, 48}));
  EXPECT_THAT(probe("out.gif", "format=duration"), ElementsAre("duration=0.500000"));
}

TEST_F(CliFiles, AJpegIsGreyOrFourTwoZeroUnlessAskedOtherwise) {
  make_picture("testsrc=s=64x48", "colour.png");
  make_picture("testsrc=s=64x48,format=gray", "grey.png");
  for (const auto& [job, expected] : {std::pair{"colour.png", "mjpeg yuvj420p"},
                                      {"colour.png --format yuv444p", "mjpeg yuvj444p"},
                                      {"grey.png", "mjpeg gray"},
                                      {"out.jpg", "mjpeg gray"}}) {
    scale(std::string(job) + " --size 37x21 -o new.jpg");
    EXPECT_EQ(codec_and_format("new.jpg"), expected);
    std::filesystem::rename(folder() / "new.jpg", folder() / "out.jpg");
  }
}

TEST_F(CliFiles, AJpegOfAnySizeKeepsItsEdges) {
  for (const auto& [width, height] : {std::pair{1, 1}, {17, 9}, {33, 47}}) {
    const std::string size = std::to_string(width) + 'x' + std::to_string(height);
    make_picture("testsrc=s=64x48,scale=" + size +
                     ":out_range=full,setsar=1,format=yuv420p,setparams=colorspace=bt470bg:chroma_"
                     "location=center",
                 "in.y4m");
    scale("in.y4m --quality 100 -o out.jpg");
    const Description planes("yuvj420p", width, height);
    expect_near(decode("out.jpg", planes).at(0), decode("in.y4m", planes).at(0), 2);
  }
}

TEST_F(CliFiles, AHigherQualityTakesMoreBytes) {
  ffmpeg(h264_clip("96x64") + "in.mp4");
  for (const std::string file : {"out.jpg", "out.webp", "out.mp4", "out.webm"}) {
    scale("in.mp4 --quality 30 -o " + file);
    const size_t low = read_file(folder() / file).size();
    scale("in.mp4 --quality 95 -o " + file);
    EXPECT_GT(read_file(folder() / file).size(), low * 3 / 2) << file;
  }
}

TEST_F(CliFiles, TheCodecAndItsOptionsCanBeChosen) {
  ffmpeg(h264_clip("96x64") + "in.mp4");
  for (const auto& [codec, expected] : {std::pair{"hevc", "hevc yuv420p"},
                                        {"libvpx-vp9", "vp9 yuv420p"},
                                        {"mpeg4", "mpeg4 yuv420p"},
                                        {"prores", "prores yuv422p10le"}}) {
    EXPECT_EQ(scale(std::string("in.mp4 -o out.mkv --codec ") + codec).err, "");
    EXPECT_EQ(codec_and_format("out.mkv"), expected);
  }
  scale("in.mp4 -x qp=0 -x preset=ultrafast -o lossless.mp4");
  EXPECT_EQ(frame_sums("lossless.mp4"), frame_sums("in.mp4"));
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

}  // namespace
}  // namespace gpuscale::test
