// What the command asks of NVENC, on the stand-in for its library. The driver is the stand-in too,
// where pixels mean nothing, and then a real one.
#include <nlohmann/json.hpp>

#include "hosts/harness/cli_test.hpp"
#include "hosts/harness/clips.hpp"
#include "hosts/harness/stand_ins.hpp"
#include "support/gpu.hpp"

namespace gpuscale::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::StartsWith;

constexpr const char* kLadder = "in.mp4 --size 192x144,128x96,96x72 -o {width}.mp4";

class Nvenc : public CliTest, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (has_real_driver()) {
      GPUSCALE_SKIP_WITHOUT_GPU();
    } else if (!has_stand_in_driver()) {
      GTEST_SKIP() << "The stand-in driver is not here";
    }
    ffmpeg(h264_clip("192x144") + "in.mp4");
    set_variable(stand_ins_variable(!has_real_driver()));
    set_variable("GPUSCALE_NVENC_LOG=" + (folder() / "log").string());
    write_file(folder() / "log", "");
  }

  static bool has_real_driver() { return GetParam() == "cuda"; }

  Outcome encode(const std::string& arguments) const {
    return gpuscale(arguments + " --backend cuda --overwrite --json");
  }

  // Of every output.
  static std::vector<std::string> encoders(const Outcome& outcome) {
    std::vector<std::string> names;
    for (const nlohmann::json report = nlohmann::json::parse(outcome.out);
         const auto& file : report.at("files")) {
      for (const auto& output : file.at("outputs")) names.push_back(output.at("encoder"));
    }
    return names;
  }

  nlohmann::json last_setup() const {
    return nlohmann::json::parse(split(read_file(folder() / "log"), '\n').back());
  }
};

TEST_P(Nvenc, IsTheDefaultAndGetsThePixelsThatSoftwareWould) {
  const Outcome outcome = encode("in.mp4 --size 160x120 -o out.mp4");
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(encoders(outcome), ElementsAre("h264_nvenc"));
  const Description description("yuv420p", 160, 120);
  const std::vector<Picture> frames = decode("out.mp4", description);
  ASSERT_EQ(frames.size(), 3);
  if (!has_real_driver()) return;
  encode("in.mp4 --size 160x120 -o out.y4m");
  EXPECT_LT(mean_difference(frames[2], decode("out.y4m", description).at(2)), 1.5);
}

TEST_P(Nvenc, AQualityHasAHighCeilingAndEachCodecsOwnScale) {
  for (const auto& [options, quality, ceiling] :
       {std::tuple{"--codec h264", 21, 41'472'000},
        {"--codec hevc --quality 1", 51, 31'104'000},
        {"--codec av1", 26, 31'104'000},
        {"--codec av1 --quality 1", 63, 31'104'000},
        {"--codec h264_nvenc -x maxrate=3M", 21, 3'000'000}}) {
    encode(concat("in.mp4 --duration 0.04 --size 1920x1080 -o out.mkv ", options));
    const nlohmann::json setup = last_setup();
    EXPECT_EQ(setup.at("quality"), quality) << options;
    EXPECT_EQ(setup.at("most"), ceiling) << options;
    EXPECT_EQ(setup.at("average"), 0) << options;
  }
  encode("in.mp4 --bitrate 2M -o out.mp4");
  EXPECT_EQ(last_setup().at("quality"), 0);
  EXPECT_EQ(last_setup().at("average"), 2'000'000);
  EXPECT_EQ(last_setup().at("most"), 3'000'000);
}

TEST_P(Nvenc, Hdr10sMessagesAreInTheStreamAndInTheContainer) {
  ffmpeg(hdr_clip(1234, 2) + "hdr.mp4");
  for (const auto& [codec, raw, red] : {std::tuple{"hevc", "out.hevc", "red_x=34000/50000"},
                                        {"av1", "out.obu", "red_x=44564/65536"}}) {
    EXPECT_THAT(encoders(encode(concat("hdr.mp4 -o out.mkv --codec ", codec))),
                ElementsAre(concat(codec, "_nvenc")));
    EXPECT_THAT(probe("out.mkv", "stream_side_data"),
                IsSupersetOf({"max_content=1234", "max_luminance=2000/1"}));
    ffmpeg(concat("-i out.mkv -c copy ", raw));
    EXPECT_THAT(probe(raw, "frame_side_data"),
                IsSupersetOf({"max_content=1234", "max_average=400", red}));
  }
}

TEST_P(Nvenc, ChromaIsMovedToTheLeft) {
  ffmpeg(hdr_clip() + "hdr.mp4");
  ffmpeg("-i in.mp4 -c:v mjpeg -pix_fmt yuvj420p camera.avi");
  for (const char* input : {"hdr.mp4", "camera.avi"}) {
    const std::string plan =
        gpuscale(concat(input, " --backend cuda --overwrite --explain -o out.mkv")).out;
    EXPECT_THAT(plan, testing::ContainsRegex("output: (nv12|p010) [0-9x]+, chroma left"));
    EXPECT_THAT(probe("out.mkv", "stream=chroma_location"),
                testing::Contains("chroma_location=left"));
    if (!has_real_driver()) break;  // the JPEG decoder needs its kernels
  }
}

TEST_P(Nvenc, PastTheLimitOnSessionsSoftwareTakesOver) {
  set_variable("GPUSCALE_NVENC_SESSIONS=2");
  const Outcome outcome = encode(kLadder);
  EXPECT_THAT(encoders(outcome), ElementsAre("h264_nvenc", "h264_nvenc", "libx264"));
  EXPECT_THAT(outcome.err, HasSubstr("encoding sessions are in use"));
  for (const char* file : {"192.mp4", "128.mp4", "96.mp4"}) EXPECT_EQ(frame_sums(file).size(), 3);
}

TEST_P(Nvenc, WhereItIsNamedFilmsWaitForTheirTurn) {
  set_variable("GPUSCALE_NVENC_SESSIONS=3");
  for (const char* name : {"a.mp4", "b.mp4", "c.mp4"})
    std::filesystem::copy(folder() / "in.mp4", folder() / name);
  EXPECT_EQ(encoders(encode("a.mp4 b.mp4 c.mp4 -j 3 --codec h264_nvenc --size 128x96,96x72 "
                            "-o out/{name}{width}.mp4")),
            std::vector<std::string>(6, "h264_nvenc"));
}

// The third try is the trial that opens, and the fourth is the real encoder's.
TEST_P(Nvenc, ItWaitsWhileOtherProgramsHaveTheSessions) {
  set_variable("GPUSCALE_NVENC_TAKEN=,1,2,4,");
  const Outcome outcome = encode("in.mp4 --codec h264_nvenc -o out.mp4");
  EXPECT_EQ(count_lines_with(outcome.err, "waiting"), 1);
  EXPECT_EQ(frame_sums("out.mp4").size(), 3);
}

TEST_P(Nvenc, ALadderThatCanNeverHaveItsSessionsIsRefused) {
  set_variable("GPUSCALE_NVENC_SESSIONS=2");
  expect_failure(concat(kLadder, " --backend cuda --codec h264_nvenc -q"), kFailed,
                 "only 2 of the 3 rungs");
}

TEST_P(Nvenc, TheReasonForARefusalIsShown) {
  expect_failure("in.mp4 --backend cuda --codec h264_nvenc --format yuv420p10 -o out.mp4", kFailed,
                 "10 bit encode not supported");
  const Outcome outcome = encode("in.mp4 --size 4100x64 -o out.mp4");
  EXPECT_THAT(encoders(outcome), ElementsAre("libx264"));
  EXPECT_THAT(outcome.err, HasSubstr("in place of h264_nvenc: Width 4100 exceeds 4096"));
}

TEST_P(Nvenc, AGpuThatHasNoneGivesItsReasonOnlyWhenAsked) {
  set_variable("GPUSCALE_NVENC_SESSIONS=0");
  const Outcome outcome = encode("in.mp4 -o out.mp4");
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(
      nlohmann::json::parse(outcome.out)["files"][0]["outputs"][0].value("why_not_nvenc", ""),
      StartsWith("OpenEncodeSessionEx failed: unsupported device"));
  EXPECT_THAT(gpuscale("in.mp4 --backend cuda --explain -o other.mp4").out,
              HasSubstr("nvenc:  not used: OpenEncodeSessionEx failed"));
}

INSTANTIATE_TEST_SUITE_P(, Nvenc, testing::Values("stand_in", "cuda"),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace gpuscale::test
