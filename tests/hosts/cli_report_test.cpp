// What the CLI says about itself and about its work.
#include <gpuscale/gpuscale.hpp>
#include <nlohmann/json.hpp>

#include <map>

#include "hosts/harness/cli_test.hpp"
#include "hosts/harness/clips.hpp"
#include "support/gpu.hpp"

namespace gpuscale::test {
namespace {

using testing::HasSubstr;

using CliAbout = CliTest;

TEST_F(CliAbout, HelpAndTheManPageHaveEachCoreOptionAndExamples) {
  std::string help;
  for (const std::string& line : split(gpuscale("--help").out, '\n')) {
    for (const std::string& word : split(line, ' ')) help += word + ' ';
  }
  const std::map<std::string, std::string> own_words = {
      {"enlarge", "--no-enlarge"}, {"background", "--background"}, {"profile", "--profile"}};
#define EXPECT_LISTED(name, text) \
  EXPECT_THAT(help, HasSubstr(own_words.contains(#name) ? own_words.at(#name) : (text)));
  GPUSCALE_FOR_EACH_OPTION(EXPECT_LISTED)
#undef EXPECT_LISTED
  EXPECT_THAT(help, HasSubstr("--pad-color"));
  EXPECT_THAT(help, HasSubstr("-o 'thumbs/{name}.jpg'"));
  const std::string page = gpuscale("--man").out;
  EXPECT_THAT(page, testing::StartsWith(".TH GPUSCALE 1"));
  EXPECT_THAT(page, HasSubstr(R"(\-\-skip\-existing)"));
  EXPECT_THAT(page, HasSubstr(".SH EXAMPLES"));
}

TEST_F(CliAbout, BashCompletesOptionsAndValues) {
  const auto complete = [&](const std::string& words) {
    return shell("eval \"$(gpuscale --completion)\"; COMP_WORDS=(gpuscale " + words +
                 "); COMP_CWORD=2; _gpuscale; echo -n \"${COMPREPLY[*]}\"")
        .out;
  };
  EXPECT_EQ(complete("in.mp4 --sk"), "--skip-existing");
  EXPECT_EQ(complete("--fit ''"), "cover inside outside pad stretch");
  EXPECT_EQ(complete("--kernel spline"), "spline16 spline36 spline64");
  EXPECT_EQ(complete("--format nv1"), "nv12 nv16");
  EXPECT_EQ(complete("-o out"), "");
}

TEST_F(CliAbout, VersionIsTheLibrarys) {
  EXPECT_EQ(gpuscale("--version").out, std::string("gpuscale ") + gpuscale_version() + '\n');
}

TEST_F(CliAbout, DevicesSaysWhyThereIsNone) {
  hide_gpus();
  EXPECT_THAT(gpuscale("--devices").out, testing::MatchesRegex("No GPU: [^\n]+\n"));
}

TEST_F(CliAbout, DevicesListsEachGpu) {
  GPUSCALE_SKIP_WITHOUT_GPU();
  const std::vector<std::string> lines = split(gpuscale("--devices").out, '\n');
  ASSERT_EQ(lines.size(), list_gpus().size());
  EXPECT_THAT(lines[0], HasSubstr(list_gpus()[0].name));
  EXPECT_THAT(lines[0],
              testing::MatchesRegex("0: .+, compute capability [0-9]+\\.[0-9], [0-9]+ MiB, "
                                    "driver for CUDA [0-9]+\\.[0-9]+"));
}

TEST_F(CliAbout, TheCpuFallbackIsReportedOnce) {
  hide_gpus();
  ffmpeg(h264_clip("96x64") + "in.mp4");
  EXPECT_THAT(gpuscale("in.mp4 --factor 2 -o out.mp4").err,
              testing::MatchesRegex("gpuscale: warning: scaling on the CPU: [^\n]+\n"));
}

TEST_F(CliAbout, OneSmallPictureDoesNotStartCuda) {
  make_picture("testsrc=s=64x48", "in.jpg");
  const Outcome outcome = shell("LD_DEBUG=libs gpuscale in.jpg --explain -o out.png");
  EXPECT_THAT(outcome.out, HasSubstr("device: cpu"));
  EXPECT_EQ(count_lines_with(outcome.err, "libcuda"), 0);
  EXPECT_GT(count_lines_with(outcome.err, "libgpuscale"), 0)
      << "the loader must list what it loads";
}

TEST_F(CliAbout, ExplainNamesEveryCopy) {
  GPUSCALE_SKIP_WITHOUT_GPU();
  ffmpeg(h264_clip("96x64") + "-c:v ffv1 in.mkv");
  const std::string text = gpuscale("in.mkv --size 48x32,24x16 --explain -o {height}.y4m").out;
  EXPECT_EQ(count_lines_with(text, "host to device through pinned memory, 96x64 yuv420p"), 2);
  EXPECT_EQ(count_lines_with(text, "device to pinned host memory, 48x32 yuv420p"), 1);
  EXPECT_EQ(count_lines_with(text, "device to pinned host memory, 24x16 yuv420p"), 1);
}

TEST_F(CliAbout, DiscardDecodesEveryFrameAndWritesNothing) {
  ffmpeg(h264_clip("96x64", 7) + "in.mp4");
  for (const std::string option : {"--discard", "-o /dev/null"}) {
    const auto report = nlohmann::json::parse(scale("in.mp4 --json " + option).out);
    EXPECT_EQ(report.at("files").at(0).at("frames"), 7);
    EXPECT_THAT(files(), testing::ElementsAre("in.mp4"));
  }
}

TEST_F(CliAbout, JsonReportsEachInputWhateverItsName) {
  ffmpeg(h264_clip("96x64") + "a.mp4");
  write_file(folder() / "b\"\n\xff.mp4", "This is no video.");
  write_file(folder() / "c.mp4", "");
  write_file(folder() / "c_out.mkv", "an earlier output");
  const Outcome outcome = shell(
      "gpuscale *.mp4 --size 48x-2 --jobs 1 --backend cpu --skip-existing --json --explain -o "
      "'{name}_out.mkv'");
  const nlohmann::json report = nlohmann::json::parse(outcome.out);
  EXPECT_EQ(outcome.exit_code, kFailed);
  for (const char* status : {"done", "failed", "skipped"}) EXPECT_EQ(report.at(status), 1);

  const nlohmann::json& files = report.at("files");
  EXPECT_EQ(files.at(0).at("frames"), 3);
  EXPECT_EQ(
      files.at(0).at("outputs").dump(),
      R"([{"encoder":"libx264","format":"yuv420p","height":32,"path":"a_out.mkv","width":48}])");
  EXPECT_EQ(files.at(1).at("input"), "b\"\n\uFFFD.mp4");
  EXPECT_THAT(files.at(1).at("error").get<std::string>(), HasSubstr("cannot read"));
  EXPECT_EQ(files.at(2).at("status"), "skipped");
  EXPECT_THAT(outcome.err, HasSubstr("cannot read b\"\\x0a"));
}

TEST_F(CliAbout, ProgressShowsOnATerminalOnly) {
  if (shell("command -v script").exit_code != 0) GTEST_SKIP() << "script(1) gives the terminal";
  ffmpeg(h264_clip("96x64", 25) + "clip.mp4");
  ffmpeg("-stream_loop 400 -i clip.mp4 -c copy in.mp4");
  // Far more work than is done before the signal.
  const std::string job = "gpuscale in.mp4 --factor 40 --backend cpu --discard";
  const Outcome shown = shell(
      "script -qfc 'echo $$ >pid; exec " + job +
      "' screen & "
      "for _ in {1..600}; do grep -qs left screen && break; sleep 0.05; done; kill $(<pid); wait");
  EXPECT_THAT(shown.out,
              testing::ContainsRegex(
                  R"(\[[#-]+\] [0-9]+%  [0-9]+ frames  [0-9]+ fps  [0-9]+:[0-9]+ left)"));
  EXPECT_THAT(shell("timeout 0.7 " + job).err, testing::Not(HasSubstr("fps")));
}

}  // namespace
}  // namespace gpuscale::test
