// Bad input gets one line that names the cause, the right exit code, and no change to any file.
#include <unistd.h>

#include <csignal>
#include <thread>

#include "hosts/harness/cli_test.hpp"
#include "hosts/harness/clips.hpp"
#include "hosts/harness/dolby_vision.hpp"
#include "support/gpu.hpp"

namespace gpuscale::test {
namespace {

namespace fs = std::filesystem;

class CliFailure : public CliTest {
 protected:
  void SetUp() override { ffmpeg(h264_clip("96x64", 25) + "-movflags faststart in.mp4"); }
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

TEST_F(CliFailure, WrongValues) {
  for (const std::string option :
       {"--quality 0", "--fps 0", "--start soon", "--duration 0", "--shard 4/4", "--shard 1",
        "--jobs 0", "--background plaid", "--codec sharp", "-x crf"}) {
    expect_failure("in.mp4 -o out.mp4 " + option, kWrongUsage, split(option, ' ').back());
  }
  expect_failure("in.mp4 -x sharpness=3 -o out.mp4", kWrongUsage, "has no option sharpness");
  expect_failure("in.mp4 --size 8x8,4x4 -o out.mp4", kWrongUsage, "{height}");
  expect_failure("in.mp4 -o {frame}.mp4", kWrongUsage, "{frame}");
  expect_failure("in.mp4 -o {frame}.{ext}", kFailed, "{frame}");
  expect_failure("in.mp4 -x sharpness=3 -o out.{ext}", kFailed, "has no option sharpness");
  expect_failure("in.mp4 --overwrite --skip-existing -o out.mp4", kWrongUsage, "not both");
  expect_failure("in.mp4 --json -o -", kWrongUsage, "standard output");
}

TEST_F(CliFailure, APictureThatIsTooLarge) {
  expect_failure("in.mp4 --size 65535x65535 --backend cpu -o out.png", kFailed,
                 "the limit is 2 GiB");
  make_picture("color=s=8x8", "small.png");
  constexpr size_t kSizeOffset = 16;
  write_file(folder() / "large.png",
             read_file(folder() / "small.png")
                 .replace(kSizeOffset, 8, std::string("\0\1\0\0\0\1\0\0", 8)));
  expect_failure("large.png --backend cpu -o out.png", kFailed, "65536x65536 is too large");
}

TEST_F(CliFailure, ANearMissGetsASuggestion) {
  expect_failure("in.mp4 --sise 8x8 -o out.mp4", kWrongUsage, "did you mean --size?");
  expect_failure("in.mp4 --pad_color=red -o out.mp4", kWrongUsage, "did you mean --pad-color?");
  expect_failure("in.mp4 --skip -o out.mp4", kWrongUsage, "did you mean --skip-existing?");
  expect_failure("in.mp4 --sharpen -o out.mp4", kWrongUsage, "--sharpen; see --help");
}

TEST_F(CliFailure, AnExistingFileIsReplacedOnlyOnRequest) {
  write_file(folder() / "64.mp4", "the old output");
  fs::permissions(folder() / "64.mp4", fs::perms::owner_read | fs::perms::owner_write);
  expect_failure("in.mp4 -o 64.mp4", kFailed, "--overwrite");
  expect_failure("in.mp4 --backend cpu --size 48x32,96x64 -o {height}.mp4", kFailed, "--overwrite");
  EXPECT_EQ(read_file(folder() / "64.mp4"), "the old output");
  scale("in.mp4 -o 64.mp4");
  EXPECT_EQ(frame_sums("64.mp4").size(), 25);
  EXPECT_EQ(fs::status(folder() / "64.mp4").permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(CliFailure, AFileThatAppearsMeanwhileIsNotReplaced) {
  ffmpeg("-i in.mp4 in.y4m");
  const Outcome outcome = shell(
      "{ cat in.y4m; for _ in {1..2000}; do [[ $(ls -A) == *.part* ]] && break; tail -n +2 in.y4m; "
      "done;"
      "  echo theirs >out.y4m; } | gpuscale - --size 8x8 --backend cpu -o out.y4m");
  EXPECT_EQ(outcome.err, "gpuscale: cannot write out.y4m: File exists\n");
  EXPECT_EQ(read_file(folder() / "out.y4m"), "theirs\n");
}

TEST_F(CliFailure, AFullDiskLeavesNoFile) {
  for (const std::string job : {"--size 96x64,960x640 -o {height}.y4m", "--factor 9 -o out.jpg",
                                "--factor 9 -o out.png", "--factor 9 -o out.mkv"}) {
    const std::string blocks = job.ends_with("y4m") ? "999" : "4";
    const Outcome outcome = shell(std::string("ulimit -f ")
                                      .append(blocks)
                                      .append("; gpuscale in.mp4 --backend cpu ")
                                      .append(job));
    EXPECT_EQ(outcome.exit_code, kFailed) << outcome;
    EXPECT_THAT(outcome.err,
                testing::MatchesRegex("gpuscale: cannot write [^\n]+: File too large\n"));
    EXPECT_THAT(files(), testing::ElementsAre("in.mp4")) << job;
  }
}

TEST_F(CliFailure, AClosedPipe) {
  const Outcome outcome = shell("gpuscale in.mp4 --factor 9 --backend cpu -o - | true");
  EXPECT_EQ(outcome.exit_code, kFailed);
  EXPECT_EQ(outcome.err, "gpuscale: cannot write to standard output: Broken pipe\n");
  EXPECT_EQ(shell("gpuscale in.mp4 --backend cpu --discard --json >/dev/full").exit_code, kFailed);
}

TEST_F(CliFailure, AnExcerptBeyondTheEnd) {
  expect_failure("in.mp4 --start 5 --backend cpu -o out.mp4", kFailed, "--start");
  expect_failure("in.mp4 --start 5 --backend cpu -o out.png", kFailed, "--start");
}

TEST_F(CliFailure, APlaylistOpensNoOtherFile) {
  write_file(folder() / "list.ffconcat", "ffconcat version 1.0\nfile in.mp4\n");
  expect_failure("list.ffconcat --backend cpu -o out.mp4", kFailed, "cannot read list.ffconcat");
}

TEST_F(CliFailure, NvencWithoutAGpu) {
  expect_failure("in.mp4 --codec h264_nvenc --backend cpu -o out.mp4", kFailed, "without a GPU");
}

TEST_F(CliFailure, WhatTheOutputsTypeCannotHold) {
  expect_failure("in.mp4 --format rgba -o out.mp4", kWrongUsage, "cannot hold rgba, only: yuv420p");
  expect_failure("in.mp4 --format yuv420p -o out.png", kWrongUsage, "cannot hold yuv420p");
  expect_failure("in.mp4 --range limited -o out.jpg", kWrongUsage, "always has --range full");
  expect_failure("in.mp4 --codec hevc -o out.webm", kWrongUsage, "cannot hold hevc");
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
  expect_failure("in.mp4 --overwrite -o ./in.mp4", kWrongUsage, "overwrite the input");
  expect_failure("link.mp4 --overwrite -o in.mp4", kWrongUsage, "overwrite the input");
  expect_failure("in.mp4 --overwrite -o link.mp4", kWrongUsage, "overwrite the input");
  // Its name is known only once the size is.
  fs::create_hard_link(folder() / "in.mp4", folder() / "64.mp4");
  expect_failure("in.mp4 --backend cpu --overwrite -o {height}.mp4", kFailed, "it is an input");
  EXPECT_EQ(shell("gpuscale - --overwrite -o in.mp4 <in.mp4").exit_code, kWrongUsage);
  EXPECT_EQ(read_file(folder() / "in.mp4"), before);
}

TEST_F(CliFailure, AnInputThatCannotBeRead) {
  write_file(folder() / "empty.png", "");
  write_file(folder() / "text.mp4", "This is no video.\n");
  ffmpeg("-f lavfi -i sine=d=0.1 sound.wav");
  expect_failure("missing.mp4 -o out.mp4", kFailed, "missing.mp4: No such file");
  expect_failure("empty.png -o out.png", kFailed, "cannot read empty.png");
  expect_failure("text.mp4 -o out.mp4", kFailed, "cannot read text.mp4");
  expect_failure("sound.wav -o out.mp4", kFailed, "no video");
}

TEST_F(CliFailure, AnOutputThatCannotBeWritten) {
  fs::create_directory(folder() / "folder.mp4");
  expect_failure("in.mp4 -o missing/out.mp4", kFailed, "missing/out.mp4: No such file");
  expect_failure("in.mp4 -o folder.mp4", kFailed, "not a regular file");
}

TEST_F(CliFailure, AFolderThatCannotBeWritten) {
  make_picture("color=s=8x8", "photos/a.png");
  fs::create_directory(folder() / "locked");
  fs::permissions(folder() / "locked", fs::perms::owner_read | fs::perms::owner_exec);
  // Root writes anywhere unless it gives that up.
  const std::string as_user = geteuid() == 0 ? "setpriv --bounding-set=-dac_override " : "";
  if (shell(as_user + "test ! -w locked").exit_code != 0) GTEST_SKIP() << "It stays writable here";

  for (const char* job :
       {"in.mp4 -o locked/out.mp4", "in.mp4 --size 48x32,24x16 -o locked/{height}.mp4",
        "photos -o locked/{name}.jpg", "photos -o locked/new/{name}.jpg"}) {
    const Outcome outcome = shell(as_user + "gpuscale --backend cpu " + job);
    EXPECT_EQ(outcome.exit_code, kFailed) << outcome;
    EXPECT_THAT(outcome.err, testing::MatchesRegex(
                                 "gpuscale: cannot [^\n]+ locked/[^\n]+: Permission denied\n"));
    EXPECT_THAT(files_under("."), testing::ElementsAre("in.mp4", "photos/a.png")) << job;
  }
}

TEST_F(CliFailure, AnOutputThatIsTooLarge) {
  expect_failure("in.mp4 --factor 1000 --backend cpu -o out.mp4", kFailed, "96000x64000");
}

TEST_F(CliFailure, ATruncatedInputLeavesTheOldOutputAlone) {
  fs::resize_file(folder() / "in.mp4", fs::file_size(folder() / "in.mp4") - 200);
  write_file(folder() / "out.mp4", "the old output");
  expect_failure("in.mp4 --backend cpu --overwrite -o out.mp4", kFailed, "in.mp4");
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
  Process process(split("gpuscale long.mp4 --factor 8 --decoders 3 --backend cpu -o out.mp4", ' '),
                  folder());
  while (process.is_running() && files().size() == before.size()) std::this_thread::yield();
  process.send(SIGTERM);

  const Outcome outcome = process.wait();
  EXPECT_EQ(outcome.exit_code, kFailed) << outcome;
  EXPECT_EQ(outcome.err, "gpuscale: interrupted\n");
  EXPECT_THAT(files(), testing::UnorderedElementsAreArray(before));
}

TEST_F(CliFailure, WhatAKillCutsShortIsDoneAgainBySkipExisting) {
  ffmpeg("-stream_loop 40 -i in.mp4 -c copy long.mp4");
  const std::string job = "long.mp4 --factor 4 --skip-existing --backend cpu -o out.mp4";
  const size_t files_before = files().size();
  Process process(split("gpuscale " + job, ' '), folder());
  while (process.is_running() && files().size() == files_before) std::this_thread::yield();
  process.send(SIGKILL);
  ASSERT_EQ(process.wait().exit_code, -SIGKILL);
  EXPECT_THAT(files(), testing::Not(testing::Contains("out.mp4")));

  gpuscale(job);
  EXPECT_EQ(probe("out.mp4", "stream=nb_frames"), probe("long.mp4", "stream=nb_frames"));
}

TEST_F(CliFailure, AnInterruptEndsAWaitForAPipe) {
  ffmpeg("-stream_loop 9 -i in.mp4 in.y4m");
  const Outcome outcome = shell(
      "mkfifo pipe; gpuscale - --backend cpu -o out.y4m <pipe & exec 3>pipe; cat in.y4m >&3; "
      "for _ in {1..600}; do [[ $(ls -A) == *.part* ]] && break; sleep 0.05; done; "
      "sleep 0.2; ls -A; kill $!; wait $!");
  EXPECT_THAT(outcome.out, testing::HasSubstr(".part"));
  EXPECT_EQ(outcome.exit_code, kFailed);
  EXPECT_EQ(outcome.err, "gpuscale: interrupted\n");
  EXPECT_THAT(files_under("."), testing::ElementsAre("in.mp4", "in.y4m", "pipe"));
}

}  // namespace
}  // namespace gpuscale::test
