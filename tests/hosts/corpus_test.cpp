// Real footage, from the folder that GPUSCALE_CORPUS names.
#include <cstdlib>

#include "hosts/harness/clips.hpp"
#include "hosts/harness/route.hpp"

namespace gpuscale::test {
namespace {

using testing::ElementsAre;

constexpr const char* kClip = "h264_1080p50.mov";

class Corpus : public EachRouteTest {
 protected:
  void SetUp() override {
    if (std::getenv("GPUSCALE_CORPUS") == nullptr) GTEST_SKIP() << "GPUSCALE_CORPUS is not set";
    EachRouteTest::SetUp();
  }

  std::string fetch_clip(const std::string& name) const {
    return fetch(std::filesystem::path(std::getenv("GPUSCALE_CORPUS")) / "video" / name);
  }

  // The reference is slow, so it checks only the last frame, which a lost frame would also change.
  void expect_scaled_to_360p(const std::string& output) const {
    const std::string last_frame = " -vf trim=start_frame=99 -fps_mode passthrough ";
    ffmpeg(std::string("-i ") + kClip + last_frame + "source.y4m");
    ffmpeg("-i " + output + last_frame + "output.y4m");
    expect_scaled(decode("output.y4m", {"yuv420p", 640, 360}),
                  decode("source.y4m", {"yuv420p", 1920, 1080}));
  }
};

using CorpusFilter = Corpus;
using CorpusCli = Corpus;

TEST_P(CorpusFilter, ScalesARealClip) {
  run_filter({.input = fetch_clip(kClip), .filter = "cuda_scale=640:-2", .output = "out.y4m"});
  expect_scaled_to_360p("out.y4m");
}

TEST_P(CorpusCli, ScalesARealClip) {
  run_cli(fetch_clip(kClip) + " --size 640x-2 -o out.y4m");
  expect_scaled_to_360p("out.y4m");
}

TEST_P(CorpusCli, TranscodesARealClipWithItsAudio) {
  run_cli(fetch_clip(kClip) + " --size 640x-2 -o out.mov");
  EXPECT_THAT(probe("out.mov", "stream=width,height,avg_frame_rate,nb_frames"),
              ElementsAre("width=640", "height=360", "avg_frame_rate=50/1", "nb_frames=100"));
  const std::string audio = "stream=codec_name,duration";
  EXPECT_EQ(probe("out.mov", audio, "a"), probe(kClip, audio, "a"));
}

class CorpusHdr : public Corpus {
 protected:
  void expect_tone_mapped(const std::string& clip, const std::string& tags) const {
    run_filter({.input = fetch_clip(clip),
                .filter = "cuda_tonemap=w=480:h=-2:dither=none:chroma_loc=topleft",
                .output = "out.y4m",
                .format = "yuv420p10le",
                .new_format = "yuv420p",
                .output_options = "-frames:v 1"});
    ffmpeg("-i " + clip + " -frames:v 1 -strict unofficial source.y4m");
    const Description source =
        Description("yuv420p10le", 1920, 1080).with("matrix=bt2020 primaries=bt2020 " + tags);
    expect_converted(decode("out.y4m", sdr_description("yuv420p", 480, 270)),
                     decode("source.y4m", source));
  }
};

TEST_P(CorpusHdr, ToneMapsHdr10) { expect_tone_mapped("hevc_1080p_hdr10.mp4", "transfer=pq"); }

TEST_P(CorpusHdr, ToneMapsHlg) { expect_tone_mapped("hevc_1080p_hlg.mp4", "transfer=hlg"); }

INSTANTIATE_TEST_SUITE_P(Each, CorpusHdr, testing::ValuesIn(cli_routes()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Each, CorpusFilter, testing::ValuesIn(filter_routes()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Each, CorpusCli, testing::ValuesIn(cli_routes()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace gpuscale::test
