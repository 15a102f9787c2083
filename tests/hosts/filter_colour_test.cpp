// Formats and tags through the filters, and what they agree with their neighbours.
#include "hosts/harness/clips.hpp"
#include "hosts/harness/host_test.hpp"
#include "support/gpu.hpp"

namespace gpuscale::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// FFV1 takes YUV in limited range only.
constexpr const char* kFullRangeOutput = "-c:v libvpx-vp9 -lossless 1 out.mkv";

class FilterColour : public HostTest {
 protected:
  // A lossless in.mkv.
  void make_input(const std::string& filters, const std::string& codec = "ffv1") const {
    ffmpeg("-f lavfi -i testsrc2=s=96x64," + filters + " -frames:v 1 -c:v " + codec + " in.mkv");
  }

  // Fails if FFmpeg would have to insert a conversion of its own.
  Outcome filter(const std::string& chain, const std::string& output = "-c:v ffv1 out.mkv",
                 const std::string& input = "-i in.mkv") const {
    return ffmpeg("-noauto_conversion_filters " + input + " -vf " + chain + ' ' + output);
  }

  // As "yuv420p tv bt709".
  std::string tags_of(const std::string& file = "out.mkv") const {
    std::string tags;
    for (const std::string& entry : probe(file, "stream=pix_fmt,color_range,color_space")) {
      tags += (tags.empty() ? "" : " ") + split(entry, '=').at(1);
    }
    return tags;
  }

  const Description yuv_{"yuv420p", 96, 64};
};

TEST_F(FilterColour, WithNoOptionsTheFormatAndTheTagsAreTheInputs) {
  for (const auto& [source, codec] :
       {std::pair<std::string, std::string>{"format=yuv422p10le", "ffv1"},
        {"format=gray", "ffv1"},
        {"format=yuva444p", "ffv1"},
        {"format=bgra", "ffv1"},
        {"setparams=colorspace=ictcp:range=pc", "rawvideo"}}) {
    make_input(source, codec);
    filter("cuda_lanczos=2:backend=cpu", "-c:v " + codec + " out.mkv");
    EXPECT_EQ(tags_of(), tags_of("in.mkv")) << source;
  }
}

TEST_F(FilterColour, ConvertsTheFormatTheMatrixAndTheRange) {
  make_input("setparams=colorspace=bt709:range=tv");
  filter("cuda_colorspace=format=yuv444p10:matrix=bt601:range=full:backend=cpu", kFullRangeOutput);
  EXPECT_EQ(tags_of(), "yuv444p10le pc smpte170m");
  expect_converted(
      decode("out.mkv", Description("yuv444p10le", 96, 64).with("matrix=bt601 range=full")),
      decode("in.mkv", yuv_.with("matrix=bt709")));
}

TEST_F(FilterColour, AnOverriddenTagIsTheOutputsToo) {
  make_input("setparams=colorspace=bt709:range=tv");
  filter("cuda_colorspace=in_matrix=bt601:in_range=full:backend=cpu", kFullRangeOutput);
  EXPECT_EQ(tags_of(), "yuv420p pc smpte170m");
  expect_near(decode("out.mkv", yuv_).at(0), decode("in.mkv", yuv_).at(0), 0);
}

TEST_F(FilterColour, YuvFromRgbGetsTheMatrixForItsSize) {
  make_input("format=bgr0");
  filter("cuda_colorspace=format=yuv420p:backend=cpu");
  EXPECT_EQ(tags_of(), "yuv420p tv smpte170m");
  expect_converted(decode("out.mkv", yuv_.with("matrix=bt601")),
                   decode("in.mkv", {"rgb24", 96, 64}));
  filter("cuda_scale=1280:720:format=yuv420p:backend=cpu");
  EXPECT_EQ(tags_of(), "yuv420p tv bt709");
}

TEST_F(FilterColour, UntaggedVideoKeepsItsMatrixBetweenSdAndHd) {
  make_input("null");
  filter("cuda_scale=1280:64:backend=cpu", "-c:v ffv1 hd.mkv");
  gpuscale("in.mkv --size 1280x64 --backend cpu -o hd.mp4");
  for (const char* file : {"hd.mkv", "hd.mp4"}) {
    EXPECT_THAT(
        probe(file, "stream=color_space,color_transfer,color_primaries"),
        ElementsAre("color_space=smpte170m", "color_transfer=unknown", "color_primaries=unknown"));
  }
  expect_scaled(decode("hd.mkv", yuv_.resized(1280, 64)), decode("in.mkv", yuv_));

  make_input("scale=1280:64");
  filter("cuda_scale=96:64:backend=cpu");
  EXPECT_EQ(tags_of(), "yuv420p tv bt709");
  expect_scaled(decode("out.mkv", yuv_), decode("in.mkv", yuv_.resized(1280, 64)));
}

// ffmpeg puts libswscale behind the filter from the change on.
TEST_F(FilterColour, AGuessedMatrixChangesNoPixelWhenTheStreamChanges) {
  const std::vector<Picture> sources = join({{h264_clip("1280x64"), yuv_.resized(1280, 64)},
                                             {h264_clip("1296x64"), yuv_.resized(1296, 64)}},
                                            "in.h264");
  ffmpeg("-i in.h264 -vf cuda_scale=96:64:backend=cpu -fps_mode passthrough -c:v ffv1 out.mkv");
  EXPECT_THAT(probe("out.mkv", "stream=color_space"), ElementsAre("color_space=bt709"));
  expect_scaled(decode("out.mkv", yuv_), sources);
}

TEST_F(FilterColour, ALimitedRangeTagOnRgbIsIgnored) {
  make_input("format=bgr0");
  filter("setparams=range=tv,cuda_colorspace=format=yuv420p:backend=cpu");
  expect_converted(decode("out.mkv", yuv_), decode("in.mkv", {"rgb24", 96, 64}));
}

TEST_F(FilterColour, ConvertsToWhatTheEncoderAsksFor) {
  make_input("setparams=colorspace=bt709:range=tv");
  filter("cuda_lanczos=0.5:backend=cpu",
         std::string("-colorspace bt470bg -color_range pc ") + kFullRangeOutput);
  EXPECT_EQ(tags_of(), "yuv420p pc bt470bg");
  expect_converted(decode("out.mkv", yuv_.resized(48, 32).with("matrix=bt601 range=full")),
                   decode("in.mkv", yuv_.with("matrix=bt709")));
}

// libswscale takes its output's matrix and range from the link, and would undo a wrong one.
TEST_F(FilterColour, TheLinkTellsTheNextFilterTheTruth) {
  make_input("setparams=colorspace=bt2020nc:color_primaries=bt2020:range=pc", "rawvideo");
  for (const auto& [options, tags] :
       {std::pair{"primaries=bt709", "yuv444p pc bt709"},
        {"tonemap=clip", "yuv444p tv bt709"},
        {"in_matrix=bt601", "yuv444p pc smpte170m"},
        {"matrix=smpte240m,cuda_lanczos=2", "yuv444p pc smpte240m"}}) {
    ffmpeg("-i in.mkv -vf cuda_colorspace=backend=cpu:" + std::string(options) +
           ":backend=cpu -pix_fmt yuv444p " + kFullRangeOutput);
    EXPECT_EQ(tags_of(), tags) << options;
  }
}

TEST_F(FilterColour, ReadsPackedYuvItself) {
  make_input("format=yuv422p");
  ffmpeg("-i in.mkv -pix_fmt yuyv422 -c:v rawvideo in.nut");
  filter("cuda_lanczos=2:format=yuv420p:backend=cpu", "out.y4m", "-i in.nut");
  expect_converted(decode("out.y4m", yuv_.resized(192, 128)),
                   decode("in.mkv", {"yuv422p", 96, 64}));
  filter("cuda_lanczos=2:backend=cpu", "out.y4m", "-i in.nut");
  expect_scaled(decode("out.y4m", {"yuv422p", 192, 128}), decode("in.mkv", {"yuv422p", 96, 64}));
}

TEST_F(FilterColour, FollowsTagsThatChangeWithoutANewGraph) {
  const std::vector<Picture> sources =
      join({{h264_clip("96x64", 2, "setparams=colorspace=bt709"), yuv_.with("matrix=bt709")},
            {h264_clip("96x64", 2, "setparams=colorspace=bt470bg:chroma_location=center"),
             Description("yuv420p", 96, 64, GPUSCALE_CHROMA_LOC_CENTER).with("matrix=bt601")}},
           "in.h264");
  filter("cuda_colorspace=format=bgr0:backend=cpu", "-fps_mode passthrough -c:v ffv1 out.mkv",
         "-reinit_filter 0 -i in.h264");
  expect_converted(decode("out.mkv", {"rgb24", 96, 64}), sources);
}

TEST_F(FilterColour, PremultipliedAlphaIsNotWeightedTwice) {
  make_input("format=gbrap,geq=r=X:g=Y:b=X/2:a=100+X,format=bgra");
  const Description rgba = Description("rgba", 96, 64).with("premultiplied=1");
  const Outcome outcome = filter(
      "setparams=alpha_mode=premultiplied,cuda_lanczos=0.25:backend=cpu,showinfo=checksum=0");
  EXPECT_THAT(outcome.err, HasSubstr("alpha_mode:premultiplied"));
  expect_converted(decode("out.mkv", rgba.resized(24, 16)), decode("in.mkv", rgba));
}

TEST_F(FilterColour, InterlacedFramesAreScaledByFieldAndAFlipChangesTheOrder) {
  ffmpeg(interlaced_clip() + "in.mkv");
  const std::vector<Picture> sources = decode("in.mkv", yuv_.with("fields=top"));
  filter("cuda_scale=64:48:backend=cpu", "out.y4m");
  EXPECT_THAT(probe("out.y4m", "stream=field_order"), ElementsAre("field_order=tt"));
  expect_converted(decode("out.y4m", yuv_.resized(64, 48).with("fields=top")), sources);

  filter("cuda_scale=flip=vertical:backend=cpu", "out.y4m");
  EXPECT_THAT(probe("out.y4m", "stream=field_order"), ElementsAre("field_order=bb"));
}

TEST_F(FilterColour, AFlipDropsSideDataThatNamesPositions) {
  make_input("null");
  EXPECT_THAT(filter("addroi=0:0:16:16,cuda_scale=flip=both:backend=cpu,showinfo").err,
              Not(HasSubstr("Regions Of Interest")));
}

TEST_F(FilterColour, AnUnsupportedConversionIsRefusedBeforeAnyFrame) {
  make_input("setparams=colorspace=ycgco");
  const Outcome outcome = expect_ffmpeg_refuses(
      "-i in.mkv -vf cuda_colorspace=format=rgb24:backend=cpu -f null -", "rgb24");
  EXPECT_THAT(outcome.err, testing::ContainsRegex("yuv420p[^\n]*rgb24"));
  EXPECT_THAT(outcome.err, HasSubstr("Failed to configure"));
}

TEST_F(FilterColour, ANewFormatLeavesTheGpuIfTheNextFilterNeedsThat) {
  GPUSCALE_SKIP_WITHOUT_GPU();
  ffmpeg(h264_clip("96x64") + "in.mp4");
  filter("cuda_lanczos=2:format=bgr0", "-c:v ffv1 out.mkv",
         "-hwaccel cuda -hwaccel_output_format cuda -i in.mp4");
  expect_converted(decode("out.mkv", {"rgb24", 192, 128}), decode("in.mp4", yuv_));
}

}  // namespace
}  // namespace gpuscale::test
