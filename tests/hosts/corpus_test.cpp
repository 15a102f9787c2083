// Real footage, from the folder that GPUSCALE_CORPUS names.
#include <cstdlib>

#include "hosts/harness/route.hpp"

namespace gpuscale::test {
namespace {

using testing::ElementsAre;

class Corpus : public EachRouteTest {
 protected:
  static constexpr const char* kClip = "h264_1080p50.mov";

  void SetUp() override {
    const char* corpus = std::getenv("GPUSCALE_CORPUS");
    if (corpus == nullptr) GTEST_SKIP() << "GPUSCALE_CORPUS is not set";
    EachRouteTest::SetUp();
    fetch(std::filesystem::path(corpus) / "video" / kClip);
  }

  // The reference is slow, so it checks only the last frame, which a lost frame would also change.
  void expect_scaled_to_360p(const std::string& output) const {
    for (const auto& [file, last] :
         {std::pair<std::string, std::string>{kClip, "source.y4m"}, {output, "output.y4m"}}) {
      ffmpeg("-i " + file + " -vf trim=start_frame=99 -fps_mode passthrough " + last);
    }
    expect_scaled(decode("output.y4m", {"yuv420p", 640, 360}),
                  decode("source.y4m", {"yuv420p", 1920, 1080}));
  }
};

using CorpusFilter = Corpus;
using CorpusCli = Corpus;

TEST_P(CorpusFilter, ScalesARealClip) {
  run_filter({.input = kClip, .filter = "cuda_scale=640:-2", .output = "out.y4m"});
  expect_scaled_to_360p("out.y4m");
}

TEST_P(CorpusCli, ScalesARealClip) {
  run_cli(std::string(kClip) + " --size 640x-2 -o out.y4m");
  expect_scaled_to_360p("out.y4m");
}

TEST_P(CorpusCli, TranscodesARealClipWithItsAudio) {
  run_cli(std::string(kClip) + " --size 640x-2 -o out.mov");
  EXPECT_THAT(probe("out.mov", "stream=width,height,avg_frame_rate,nb_frames"),
              ElementsAre("width=640", "height=360", "avg_frame_rate=50/1", "nb_frames=100"));
  const std::string audio = "stream=codec_name,duration";
  EXPECT_EQ(probe("out.mov", audio, "a"), probe(kClip, audio, "a"));
}

INSTANTIATE_TEST_SUITE_P(Each, CorpusFilter, testing::ValuesIn(filter_routes()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Each, CorpusCli, testing::ValuesIn(cli_routes()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace gpuscale::test
