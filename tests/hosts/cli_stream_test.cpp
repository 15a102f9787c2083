// What the CLI does to a stream: its pixels, timing, tags and changes, on every route.
extern "C" {
#include <libavutil/intreadwrite.h>
#include <libavutil/macros.h>
}

#include "hosts/harness/clips.hpp"
#include "hosts/harness/route.hpp"

namespace gpuscale::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;

using CliStream = EachRouteTest;

// Crops H.264 to its middle, in a file whose index comes last.
std::string with_clean_aperture(std::string mp4, unsigned width, unsigned height) {
  constexpr unsigned kBoxBytes = 40;
  for (const char* parent : {"moov", "trak", "mdia", "minf", "stbl", "stsd", "avc1"}) {
    char* size = &mp4[mp4.rfind(parent) - 4];
    AV_WB32(size, AV_RB32(size) + kBoxBytes);
  }
  std::string box;
  for (const unsigned field :
       {kBoxBytes, MKBETAG('c', 'l', 'a', 'p'), width, 1U, height, 1U, 0U, 1U, 0U, 1U}) {
    for (const int shift : {24, 16, 8, 0}) box += static_cast<char>(field >> shift);
  }
  return mp4.insert(mp4.rfind("avcC") - 4, box);
}

TEST_P(CliStream, ScalesEveryFrameInOrder) {
  ffmpeg(h264_clip("320x180", 40) + "in.mp4");
  const Outcome outcome = run_cli("in.mp4 --size 214x120 -o out.y4m");
  EXPECT_THAT(outcome.out, HasSubstr(route().on_gpu() ? "h264 on NVDEC" : "h264 in software"));
  EXPECT_EQ(outcome.err, "");
  expect_scaled(decode("out.y4m", {"yuv420p", 214, 120}), decode("in.mp4", {"yuv420p", 320, 180}));
}

TEST_P(CliStream, AnEmptyPacketIsNoFrame) {
  ffmpeg("-f lavfi -i testsrc2=s=96x64:d=0.2 -c:v libvpx plain.ivf");
  constexpr size_t kFrameHeaderBytes = 12;
  std::string empty_frame(kFrameHeaderBytes, '\0');
  empty_frame[4] = 5;  // its time
  write_file(folder() / "in.ivf", read_file(folder() / "plain.ivf") + empty_frame);
  EXPECT_EQ(run_cli("in.ivf --factor 2 -o out.y4m").err, "");
  expect_scaled(decode("out.y4m", {"yuv420p", 192, 128}), decode("plain.ivf", {"yuv420p", 96, 64}));
}

TEST_P(CliStream, TheContainersCropIsApplied) {
  ffmpeg(h264_clip("96x64") + "plain.mp4");
  write_file(folder() / "in.mp4", with_clean_aperture(read_file(folder() / "plain.mp4"), 80, 56));
  run_cli("in.mp4 --factor 2 -o out.y4m");
  ffmpeg("-i plain.mp4 -vf crop=80:56 shown.y4m");
  expect_scaled(decode("out.y4m", {"yuv420p", 160, 112}), decode("shown.y4m", {"yuv420p", 80, 56}));
}

TEST_P(CliStream, KeepsTimestamps) {
  ffmpeg(variable_rate_clip() + "in.mkv");
  run_cli("in.mkv --factor 2 -o out.mp4");
  EXPECT_EQ(probe("out.mp4", "frame=pts_time"), probe("in.mkv", "frame=pts_time"));
}

TEST_P(CliStream, KeepsDepthColourTagsAndHdrMetadata) {
  ffmpeg(hdr_clip() + "in.mp4");
  run_cli("in.mp4 --factor 0.5 -o out.mkv");
  EXPECT_THAT(probe("out.mkv", "stream:stream_side_data"),
              IsSupersetOf({"codec_name=hevc", "pix_fmt=yuv420p10le", "color_range=tv",
                            "color_space=bt2020nc", "color_primaries=bt2020",
                            "color_transfer=smpte2084", "chroma_location=topleft",
                            "max_content=1000", "side_data_type=Mastering display metadata"}));
}

TEST_P(CliStream, ToneMappingGivesTrueTagsAndNoHdrMetadata) {
  ffmpeg(hdr_clip() + "in.mp4");
  run_cli("in.mp4 --factor 0.5 --tonemap hable -o out.mkv");
  const std::vector<std::string> entries =
      probe("out.mkv", "stream:stream_side_data:frame_side_data");
  EXPECT_THAT(entries, IsSupersetOf({"pix_fmt=yuv420p", "color_range=tv", "color_space=bt709",
                                     "color_primaries=bt709", "color_transfer=bt709"}));
  EXPECT_THAT(entries,
              testing::Each(testing::Not(testing::ContainsRegex("Mastering|light level"))));
}

TEST_P(CliStream, KeepsTheDisplayedShapeAndARotationThatIsNotApplied) {
  ffmpeg(h264_clip("720x576", 1, "setsar=64/45") + "upright.mp4");
  ffmpeg("-display_rotation 90 -i upright.mp4 -c copy in.mp4");
  run_cli("in.mp4 --size 480x360 --no-autorotate -o out.mp4");
  EXPECT_THAT(probe("out.mp4", "stream=width,display_aspect_ratio:stream_side_data=rotation"),
              ElementsAre("width=480", "display_aspect_ratio=16:9", "rotation=90"));
}

TEST_P(CliStream, APhoneClipComesOutUpright) {
  ffmpeg(h264_clip("96x64") + "upright.mp4");
  ffmpeg("-display_rotation -90 -i upright.mp4 -c copy in.mp4");
  ffmpeg("-i in.mp4 -vf extractplanes=y shown.y4m");
  run_cli("in.mp4 --size 32x-2 --format gray --range limited -o out.y4m");
  expect_scaled(decode("out.y4m", {"gray", 32, 48}), decode("shown.y4m", {"gray", 64, 96}));
  run_cli("in.mp4 -o out.mp4");
  EXPECT_THAT(probe("out.mp4", "stream=width:stream_side_data=rotation"), ElementsAre("width=64"));
}

TEST_P(CliStream, ALadderDecodesOnceAndScalesForEachRung) {
  ffmpeg(h264_clip("96x64", 10) + "in.mp4");
  const Outcome outcome = run_cli("in.mp4 --size 72x48,-2x16 -o {width}x{height}.y4m");
  EXPECT_EQ(count_lines_with(outcome.out, "decoder: "), 1);
  const std::vector<Picture> sources = decode("in.mp4", {"yuv420p", 96, 64});
  expect_scaled(decode("72x48.y4m", {"yuv420p", 72, 48}), sources);
  expect_scaled(decode("24x16.y4m", {"yuv420p", 24, 16}), sources);
}

TEST_P(CliStream, RowsBelowThePictureDoNotLeakIn) {
  ffmpeg(clip_with_hidden_rows() + "in.h264");
  run_cli("in.h264 --size 86x720 -o out.y4m");
  expect_scaled(decode("out.y4m", {"yuv420p", 86, 720}), decode("in.h264", {"yuv420p", 128, 1080}));
}

TEST_P(CliStream, FollowsTheStreamsOwnCropAndGivesAnOddSizeExactly) {
  ffmpeg(h264_clip("160x96") + "-bsf:v h264_metadata=crop_left=6:crop_top=10 in.h264");
  ffmpeg("-flags unaligned -i in.h264 cropped.y4m");
  run_cli("in.h264 --size 101x57 -o out.y4m");
  expect_scaled(decode("out.y4m", {"yuv420p", 101, 57}),
                decode("cropped.y4m", {"yuv420p", 154, 86}));
}

TEST_P(CliStream, AChangeOfSizeAndFormatLosesNoFrame) {
  const std::vector<Picture> sources =
      join({{hevc_clip("160x144", "yuv420p"), {"yuv420p", 160, 144}},
            {hevc_clip("240x216", "yuv420p10le"), {"yuv420p10le", 240, 216}}},
           "in.hevc");
  run_cli("in.hevc --factor 0.75 --dither none -o out.y4m");
  expect_converted(decode("out.y4m", {"yuv420p", 120, 108}), sources);
}

INSTANTIATE_TEST_SUITE_P(Each, CliStream, testing::ValuesIn(cli_routes()),
                         testing::PrintToStringParamName());

using CliWithoutNvdec = EachRouteTest;

TEST_P(CliWithoutNvdec, AStreamTooSmallForNvdecIsDecodedInSoftware) {
  ffmpeg(h264_clip("16x16", 10) + "in.mp4");
  const Outcome outcome = run_cli("in.mp4 --factor 2 -o out.y4m");
  EXPECT_EQ(outcome.err, "");
  expect_scaled(decode("out.y4m", {"yuv420p", 32, 32}), decode("in.mp4", {"yuv420p", 16, 16}));
}

TEST_P(CliWithoutNvdec, AnOddSizeKeepsItsLastChromaRow) {
  ffmpeg("-f lavfi -i testsrc=s=161x145,format=yuv420p -frames:v 2 -c:v libvpx-vp9 in.webm");
  run_cli("in.webm --size 120x100 -o out.y4m");
  expect_scaled(decode("out.y4m", {"yuv420p", 120, 100}), decode("in.webm", {"yuv420p", 161, 145}));
}

INSTANTIATE_TEST_SUITE_P(Each, CliWithoutNvdec,
                         testing::Values(Route{"cpu", Frames::kSoftware},
                                         Route{"general", Frames::kSoftware}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace gpuscale::test
