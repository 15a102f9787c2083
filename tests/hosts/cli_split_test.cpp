// A film that is split over several decoders has the frames, order and times of a serial decode.
#include <nlohmann/json.hpp>

#include "hosts/harness/cli_test.hpp"
#include "hosts/harness/clips.hpp"
#include "support/gpu.hpp"

namespace gpuscale::test {
namespace {

struct Film {
  std::string name;
  std::string recipe;  // ffmpeg's arguments, up to the file's name
  std::string file;
  bool is_split = true;
  std::string options{};
};

std::ostream& operator<<(std::ostream& out, const Film& film) { return out << film.name; }

std::string x264(const std::string& parameters, const std::string& filters = "null") {
  return h264_clip("160x144", 260, filters) + "-x264-params keyint=30:b-adapt=0:" + parameters +
         ' ';
}

std::string card(const std::string& encoder) {
  return "-f lavfi -i testsrc2=s=160x144 -frames:v 260 -g 30 -c:v " + encoder + ' ';
}

std::string x265(const std::string& parameters) {
  return card("libx265 -preset ultrafast -x265-params log-level=error:" + parameters);
}

std::vector<Film> films() {
  const std::string open = "open-gop=1:b-pyramid=normal:bframes=7:ref=4";
  return {{"closed", x264("bframes=3"), "in.mp4"},
          {"no_b_frames", x264("bframes=0"), "in.mkv"},
          {"open_mp4", x264(open), "in.mp4"},
          {"open_mkv", x264(open), "in.mkv"},
          {"open_ts", x264(open), "in.ts"},
          {"fields", x264("open-gop=1:interlaced=1"), "in.ts"},
          {"deinterlaced", x264("open-gop=1:interlaced=1"), "in.ts", true, "--deinterlace frame"},
          {"field_rate", card("mpeg2video -bf 2 -vf setfield=bff -flags +ilme"), "in.ts", true,
           "--fps 50"},
          {"sampled_fields", x264("interlaced=1"), "in.mp4", true, "--start 1 --fps 7"},
          {"variable_rate", x264(open, "setpts=N+floor(N*N/90)"), "in.mkv"},
          {"edit_list", x264(open, "setpts=N-11") + "-avoid_negative_ts disabled ", "in.mp4"},
          {"with_sound", "-f lavfi -i sine=d=10 " + x264(open), "in.mp4"},
          {"excerpt", x264(open), "in.mp4", true, "--start 1.5 --duration 7"},
          {"sampled", x264(open), "in.mp4", true, "--fps 7"},
          {"hevc_open", x265("open-gop=1:bframes=7:rc-lookahead=8"), "in.mp4"},
          {"hevc_radl", x265("open-gop=0:radl=2:min-keyint=30:scenecut=0"), "in.ts"},
          {"hevc_hdr", hdr_clip(4000, 260) + "-g 30 ", "in.mp4", true, "--tonemap bt2390"},
          {"vp9", card("libvpx-vp9 -deadline realtime -cpu-used 8"), "in.webm"},
          {"mpeg2_open", card("mpeg2video -bf 3"), "in.ts"},
          {"intra_refresh", x264("intra-refresh=1:bframes=0"), "in.mp4", false},
          {"one_keyframe", x264("keyint=999"), "in.mp4", false},
          {"raw", x264(open), "in.h264", false},
          {"avi", x264("bframes=3"), "in.avi", false}};
}

class SplitTest : public CliTest {
 protected:
  // Without loss, and with the times and the other tracks. Returns the number of segments.
  int convert(const std::string& job, int decoders) const {
    const std::string count = std::to_string(decoders);
    const Outcome outcome =
        gpuscale(job + " --size 40x36 --codec ffv1 --json --overwrite --decoders " + count +
                 " -o " + count + ".mkv");
    const nlohmann::json file = nlohmann::json::parse(outcome.out).at("files").at(0);
    EXPECT_EQ(file.at("warnings").dump(), "[]");
    EXPECT_EQ(file.at("decoder").get<std::string>().ends_with("NVDEC"), file.at("device") != "cpu");
    return file.at("segments");
  }

  std::string contents(const std::string& file) const {
    return ffmpeg("-i " + file + " -map 0 -c copy -f framemd5 -").out;
  }

  void expect_same_as_serial(const std::string& job, bool is_split) const {
    EXPECT_EQ(convert(job, 1), 1);
    const int segments = convert(job, 3);
    EXPECT_TRUE(is_split ? segments >= 3 : segments == 1) << segments << " segments";
    EXPECT_EQ(contents("3.mkv"), contents("1.mkv"));
  }
};

class CliSplit : public SplitTest, public testing::WithParamInterface<Film> {
 protected:
  void expect_same_on(const std::string& backend) const {
    const Film& film = GetParam();
    ffmpeg(film.recipe + film.file);
    expect_same_as_serial(film.file + ' ' + film.options + " --backend " + backend, film.is_split);
    if (film.options.starts_with("--start") || film.options.starts_with("--fps")) return;
    EXPECT_EQ(frame_sums("3.mkv").size(), frame_sums(film.file).size());
  }
};

TEST_P(CliSplit, InSoftware) { expect_same_on("cpu"); }

TEST_P(CliSplit, OnNvdec) {
  GPUSCALE_SKIP_WITHOUT_GPU();
  expect_same_on("cuda");
}

INSTANTIATE_TEST_SUITE_P(Each, CliSplit, testing::ValuesIn(films()),
                         testing::PrintToStringParamName());

using CliSplitHazard = SplitTest;

// The second part's parameter sets come once, so a decoder that joins later would use the first's.
TEST_F(CliSplitHazard, ParameterSetsThatAreNotRepeated) {
  ffmpeg(h264_clip("160x144", 10) + "-bf 0 first.h264");
  ffmpeg(h264_clip("160x144", 10) + "-x264-params bframes=0:cabac=0 head.h264");
  ffmpeg(x264("bframes=0:cabac=0") + "-bsf:v filter_units=remove_types=7|8 tail.h264");
  ffmpeg(
      "-fflags genpts -i concat:first.h264|head.h264|tail.h264 -c copy -bsf:v setts=ts=N*DURATION "
      "in.mkv");
  expect_same_as_serial("in.mkv --backend cpu", false);
  EXPECT_EQ(frame_sums("3.mkv").size(), 280);
}

TEST_F(CliSplitHazard, AChangeOfSizeWithRepeatedParameterSets) {
  ffmpeg(x264("bframes=3") + "first.ts");
  ffmpeg(h264_clip("96x64", 130) + "-g 30 second.ts");
  ASSERT_EQ(shell("cat first.ts second.ts first.ts >joined.ts").exit_code, 0);
  ffmpeg("-i joined.ts -c copy in.ts");
  expect_same_as_serial("in.ts --backend cpu", true);
  EXPECT_EQ(frame_sums("3.mkv").size(), 650);
}

}  // namespace
}  // namespace gpuscale::test
