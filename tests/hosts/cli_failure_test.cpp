// Bad input gets one line that names the cause, the right exit code, and no change to any file.
#include <csignal>
#include <thread>

#include "hosts/harness/clips.hpp"
#include "hosts/harness/dolby_vision.hpp"
#include "hosts/harness/host_test.hpp"
#include "support/gpu.hpp"

namespace gpuscale::test {
namespace {

namespace fs = std::filesystem;

constexpr int kFailed = 1;
constexpr int kWrongUsage = 2;

class CliFailure : public HostTest {
 protected:
  void SetUp() override { ffmpeg(h264_clip("96x64", 25) + "-movflags faststart in.mp4"); }

  void expect_failure(const std::string& arguments, int exit_code, const std::string& cause) const {
    const std::vector<std::string> before = files();
    const Outcome outcome = try_gpuscale(arguments);
    EXPECT_EQ(outcome.exit_code, exit_code) << outcome;
    EXPECT_THAT(outcome.err, testing::MatchesRegex("gpuscale: [^\n]+\n")) << outcome;
    EXPECT_THAT(outcome.err, testing::HasSubstr(cause)) << outcome;
    EXPECT_THAT(files(), testing::UnorderedElementsAreArray(before)) << outcome;
  }
};

TEST_F(CliFailure, WrongUsage) {
  expect_failure("", kWrongUsage, "input");
  expect_failure("in.mp4", kWrongUsage, "-o");
  expect_failure("in.mp4 --sharpen -o out.mp4", kWrongUsage, "--sharpen");
  expect_failure("in.mp4 --size 0x10 -o out.mp4", kWrongUsage, "0x10");
  expect_failure("in.mp4 --factor 0 -o out.mp4", kWrongUsage, "factor");
  expect_failure("in.mp4 --kernel sharpest -o out.mp4", kWrongUsage, "sharpest");
  expect_failure("in.mp4 --size 8x8 --factor 2 -o out.mp4", kWrongUsage, "size or factor");
  expect_failure("in.mp4 -o out.unheard", kWrongUsage, "out.unheard");
}

TEST_F(CliFailure, WhatTheOutputsTypeCannotHold) {
  expect_failure("in.mp4 --format rgba -o out.mp4", kWrongUsage, "cannot hold rgba, only: yuv420p");
  expect_failure("in.mp4 --format yuv420p -o out.png", kWrongUsage, "cannot hold yuv420p");
  expect_failure("in.mp4 --range limited -o out.jpg", kWrongUsage, "always has --range full");
  expect_failure("in.mp4 -o out.gif", kWrongUsage, "out.gif");
  for (const std::string file : {"out.mp3", "out.flac", "out.wav", "out.srt"}) {
    expect_failure("in.mp4 -o " + file, kWrongUsage, file + ": this type of file holds no video");
  }
}

TEST_F(CliFailure, ACropBeyondThePicture) {
  expect_failure("in.mp4 --crop 90x60+10+0 --backend cpu -o out.mp4", kFailed, "crop");
}

TEST_F(CliFailure, DolbyVisionProfile5) {
  ffmpeg(hevc_clip("160x144", "yuv420p10le") + "plain.mp4");
  write_file(folder() / "five.mp4", with_dolby_vision_record(read_file(folder() / "plain.mp4"), 5));
  expect_failure("five.mp4 --backend cpu -o out.mp4", kFailed, "Dolby Vision");
}

TEST_F(CliFailure, TheInputIsNeverOverwritten) {
  const std::string before = read_file(folder() / "in.mp4");
  fs::create_symlink("in.mp4", folder() / "link.mp4");
  expect_failure("in.mp4 --factor 2 -o ./in.mp4", kWrongUsage, "overwrite the input");
  expect_failure("link.mp4 --factor 2 -o in.mp4", kWrongUsage, "overwrite the input");
  EXPECT_EQ(read_file(folder() / "in.mp4"), before);
}

TEST_F(CliFailure, AnInputThatCannotBeRead) {
  write_file(folder() / "empty.png", "");
  write_file(folder() / "text.mp4", "This is no video.\n");
  ffmpeg("-f lavfi -i sine=d=0.1 sound.wav");
  expect_failure("missing.mp4 -o out.mp4", kFailed, "missing.mp4: No such file");
  expect_failure(". -o out.mp4", kFailed, "Is a directory");
  expect_failure("empty.png -o out.png", kFailed, "cannot read empty.png");
  expect_failure("text.mp4 -o out.mp4", kFailed, "cannot read text.mp4");
  expect_failure("sound.wav -o out.mp4", kFailed, "no video");
}

TEST_F(CliFailure, AnOutputThatCannotBeWritten) {
  fs::create_directory(folder() / "folder.mp4");
  expect_failure("in.mp4 -o missing/out.mp4", kFailed, "missing/out.mp4: No such file");
  expect_failure("in.mp4 -o folder.mp4", kFailed, "not a regular file");
}

TEST_F(CliFailure, AnOutputThatIsTooLarge) {
  expect_failure("in.mp4 --factor 1000 --backend cpu -o out.mp4", kFailed, "96000x64000");
}

TEST_F(CliFailure, ATruncatedInputLeavesTheOldOutputAlone) {
  fs::resize_file(folder() / "in.mp4", fs::file_size(folder() / "in.mp4") - 200);
  write_file(folder() / "out.mp4", "the old output");
  expect_failure("in.mp4 --backend cpu -o out.mp4", kFailed, "in.mp4");
  EXPECT_EQ(read_file(folder() / "out.mp4"), "the old output");
}

TEST_F(CliFailure, BackendCudaWithoutAGpu) {
  hide_gpus();
  const std::string cause = gpuscale("--devices").out.substr(std::string("No GPU: ").size());
  expect_failure("in.mp4 --backend cuda -o out.mp4", kFailed, cause);
}

TEST_F(CliFailure, AGpuThatIsNotThere) {
  GPUSCALE_SKIP_WITHOUT_GPU();
  expect_failure("in.mp4 --device 99 -o out.mp4", kFailed, "99");
}

TEST_F(CliFailure, AnInterruptLeavesNoFile) {
  // Far more work than could be finished before the signal comes.
  ffmpeg("-stream_loop 400 -i in.mp4 -c copy long.mp4");
  const std::vector<std::string> before = files();
  Process process(split("gpuscale long.mp4 --factor 8 --backend cpu -o out.mp4", ' '), folder());
  while (process.is_running() && files().size() == before.size()) std::this_thread::yield();
  process.send(SIGTERM);

  const Outcome outcome = process.wait();
  EXPECT_EQ(outcome.exit_code, kFailed) << outcome;
  EXPECT_EQ(outcome.err, "gpuscale: interrupted\n");
  EXPECT_THAT(files(), testing::UnorderedElementsAreArray(before));
}

}  // namespace
}  // namespace gpuscale::test
