// Outputs are whole and safe, whatever happens round them.
#include <nlohmann/json.hpp>

#include "hosts/harness/cli_test.hpp"
#include "hosts/harness/clips.hpp"

namespace gpuscale::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class CliOutput : public CliTest {
 protected:
  // Feeds the command a file through a pipe that stays open, runs `then`, and waits for the
  // command.
  Outcome with_open_pipe(const std::string& file, const std::string& arguments,
                         const std::string& then) const {
    // With job control, a job in the background is not deaf to SIGINT.
    return shell(
        "set -m; rm -f pipe; mkfifo pipe; gpuscale - --backend cpu " + arguments +
        " <pipe & exec 3>pipe; cat " + file +
        " >&3; "
        "until grep -qE 'SigCgt:.*4...$' /proc/$!/status; do sleep 0.02; done; sleep 0.2; " +
        then + "; wait $!");
  }

  static constexpr const char* kAwaitOutput =
      "until [[ $(ls -A) == *.part* ]]; do sleep 0.02; done; ";
};

TEST_F(CliOutput, Mp4AndMovHaveTheirIndexFirst) {
  ffmpeg(h264_clip("96x64") + "in.ts");
  for (const std::string output : {"out.mp4", "out.mov", "100%d.m4v"}) {
    scale("in.ts -o " + output);
    const std::string bytes = read_file(folder() / output);
    EXPECT_LT(bytes.find("moov"), bytes.find("mdat")) << output;
    EXPECT_EQ(frame_sums(output).size(), 3);
  }
}

TEST_F(CliOutput, TwoThatExpandToOneFileNeverReplaceEachOther) {
  make_picture("color=red:s=120x40", "in/img.png");
  make_picture("color=blue:s=20x40", "in/img1.png");
  for (const std::string rule : {"", "--overwrite", "--skip-existing"}) {
    for (const std::string jobs : {" -j 1", " -j 2"}) {
      fs::remove_all(folder() / "out");
      const Outcome outcome =
          try_gpuscale("in --backend cpu -o out/{name}{width}.png " + concat(rule, jobs));
      EXPECT_EQ(outcome.exit_code, kFailed) << outcome;
      EXPECT_THAT(outcome.err, HasSubstr("img120.png: another output of this run"));
      EXPECT_THAT(files_under("out"), ElementsAre("img120.png"));
    }
  }
}

TEST_F(CliOutput, AnotherRunMayFinishAFileFirstWithSkipExisting) {
  ffmpeg("-f lavfi -i testsrc2=s=64x64:d=9 in.y4m");
  const Outcome outcome =
      with_open_pipe("in.y4m", "--skip-existing --json -o out.mkv",
                     std::string(kAwaitOutput) + "echo theirs >out.mkv; exec 3>&-");
  EXPECT_EQ(outcome.exit_code, 0) << outcome;
  EXPECT_EQ(nlohmann::json::parse(outcome.out).at("skipped"), 1);
  EXPECT_EQ(read_file(folder() / "out.mkv"), "theirs\n");
}

TEST_F(CliOutput, ClosedStandardDescriptorsDoNotEndUpInIt) {
  ffmpeg("-f lavfi -i testsrc2=s=64x64:d=1 -f lavfi -i sine=d=1 in.mkv");
  scale("in.mkv -o expected.y4m");
  for (const std::string closing : {"<&- >&- 2>&-", ">&- 2>&-", "<&- >&-", "2>&-"}) {
    shell("rm -f out.y4m; gpuscale in.mkv --backend cpu --explain -o out.y4m " + closing);
    EXPECT_TRUE(read_file(folder() / "out.y4m") == read_file(folder() / "expected.y4m")) << closing;
  }
  EXPECT_EQ(shell("gpuscale in.mkv --backend cpu -o - >&-").exit_code, kFailed);
}

TEST_F(CliOutput, AReplacementIsNeverMoreReadableAndHasNoSetuidBit) {
  ffmpeg("-f lavfi -i testsrc2=s=64x64:d=9 in.y4m");
  write_file(folder() / "out.mkv", "old");
  fs::permissions(folder() / "out.mkv", static_cast<fs::perms>(06750));
  const Outcome outcome =
      with_open_pipe("in.y4m", "--overwrite -o out.mkv",
                     std::string(kAwaitOutput) + "stat -c %a .*.part; exec 3>&-");
  EXPECT_EQ(outcome.out, "600\n") << outcome;
  EXPECT_EQ(fs::status(folder() / "out.mkv").permissions(), static_cast<fs::perms>(0750));
}

TEST_F(CliOutput, CtrlCOnALivePipeFinishesTheRecording) {
  for (const std::string file : {"in.y4m", "in.ts", "in.mkv"}) {
    ffmpeg("-f lavfi -i testsrc2=s=64x64:d=2 " + file);
    const Outcome outcome = with_open_pipe(file, "--overwrite --json -o out.mp4", "kill -INT $!");
    EXPECT_EQ(outcome.exit_code, kFailed) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr("interrupted; what had come so far is kept"));
    EXPECT_EQ(nlohmann::json::parse(outcome.out).at("done"), 1);
    EXPECT_EQ(frame_sums("out.mp4").size(), 50) << file;
  }
}

TEST_F(CliOutput, JsonStaysValidAfterSigterm) {
  ffmpeg("-f lavfi -i testsrc2=s=64x64:d=2 in.y4m");
  const Outcome outcome = with_open_pipe("in.y4m", "--json -o out.mp4", "kill $!");
  EXPECT_EQ(outcome.exit_code, kFailed) << outcome;
  EXPECT_EQ(nlohmann::json::parse(outcome.out).at("done"), 0);
  EXPECT_THAT(files_under("."), ElementsAre("in.y4m", "pipe"));
}

TEST_F(CliOutput, ANameCannotPutControlCodesOnATerminal) {
  make_picture("color=s=8x8", "in/good.png");
  const std::string codes[] = {"\x1b[2J", "\xc2\x9b", "\x7f", {'\xe2', '\x80', '\xae'},
                               "\x9b",    "\r"};
  int number = 0;
  for (const std::string& code : codes) {
    fs::copy_file(folder() / "in/good.png",
                  folder() / ("in/é" + std::to_string(++number) + code + ".png"));
    write_file(folder() / ("in/bad" + std::to_string(number) + code + ".png"), "no picture");
  }
  for (const std::string report : {"--explain", "--json"}) {
    const Outcome outcome = try_gpuscale("in --backend cpu --overwrite -o out/ " + report);
    for (const std::string& code : codes)
      EXPECT_THAT(outcome.out + outcome.err, Not(HasSubstr(code))) << report;
    if (report == "--explain") {
      EXPECT_THAT(outcome.out, HasSubstr("in/é1\\x1b[2J.png"));
    }
  }
}

TEST_F(CliOutput, EncoderOptionsGoToTheEncoderThatIsUsed) {
  ffmpeg(hdr_clip() + "hdr.mp4");
  ffmpeg(h264_clip("96x64") + "sdr.mp4");
  scale("hdr.mp4 -x x265-params=rd=1 -o out.mp4");
  EXPECT_THAT(read_file(folder() / "out.mp4"), HasSubstr(" rd=1 "));
  scale("sdr.mp4 -x x264-params=subme=1 -o out.mp4");
  EXPECT_THAT(read_file(folder() / "out.mp4"), HasSubstr(" subme=1 "));
  expect_failure("hdr.mp4 --backend cpu -x x264-params=subme=1 -o other.mp4", kFailed,
                 "libx265 has no option x264-params");
}

}  // namespace
}  // namespace gpuscale::test
