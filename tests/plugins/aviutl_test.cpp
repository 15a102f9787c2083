// The real DLL, under Wine, in the stand-in host from windows/.
#include <algorithm>
#include <gpuscale/gpuscale.hpp>

#include "plugins/plugin_test.hpp"
#include "support/patterns.hpp"

namespace gpuscale::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

// The host's steps are split at commas, since labels have spaces.
class AviUtl : public PluginTest {
 protected:
  void SetUp() override {
    if (built_.empty()) GTEST_SKIP() << "Needs scripts/test.sh --aviutl";
    write_frames("in.rgba", {source_});
  }

  Outcome host(const std::string& steps) const {
    std::vector<std::string> words{given("GPUSCALE_WINE"), windows_file("aviutl_host.exe"),
                                   plugin()};
    for (const std::string& step : split(steps, ',')) words.push_back(step);
    Outcome outcome = run(words);
    EXPECT_EQ(outcome.exit_code, 0) << outcome;
    std::erase(outcome.out, '\r');
    return outcome;
  }

  std::string plugin() const { return built_ + "/gpuscale.auf2"; }

  std::string windows_file(const std::string& name) const {
    return built_ + "/tests/plugins/windows/" + name;
  }

  // The words that follow `mark` in objdump's account of the DLL.
  std::vector<std::string> listed_after(const std::string& mark) const {
    const std::string headers = run({given("GPUSCALE_OBJDUMP"), "-p", plugin()}).out;
    std::vector<std::string> words;
    for (const std::string& line : split(headers, '\n')) {
      if (line.starts_with(mark)) words.push_back(split(line, ' ').back());
    }
    return words;
  }

  Picture result(int run, int width, int height) const {
    return read_frames("out" + std::to_string(run) + ".rgba", {"rgba", width, height}).at(0);
  }

  const Picture& source() const { return source_; }

 private:
  std::string built_ = given("GPUSCALE_AVIUTL");
  Picture source_ = noise({"rgba", 120, 80});
};

const std::string kRun = ",run,in.rgba,120,80,";

TEST_F(AviUtl, TheTableHasTheControlsThatProjectsStore) {
  EXPECT_THAT(
      split(host("table").out, '\n'),
      ElementsAre("flags 1", "name gpuscale", "category 拡大縮小 / Scaling",
                  HasSubstr(gpuscale_version()), "track 拡大率 / Zoom: 100 1 1000 0.01",
                  "select 補間 / Kernel: [最近傍 / Nearest] [線形 / Linear] "
                  "[3次スプライン / Cubic spline] [3次畳み込み / Cubic convolution] [Mitchell] "
                  "[Spline16] [Spline36] [Spline64] [面積平均 / Area] [Sinc] [Lanczos-2] "
                  "*[Lanczos-3] [Lanczos-4]",
                  "track Sincの半径 / Sinc taps: 3 1 16 1",
                  "track リンギング抑制 / Anti-ringing: 0 0 100 1",
                  "check リニアで処理 / Linear light: 0",
                  "select 処理装置 / Device: *[自動 / Auto] [GPU (CUDA)] [CPU]"));
}

TEST_F(AviUtl, TheDllExportsItsEntryPointsAndNeedsOnlyWindows) {
  EXPECT_THAT(listed_after("\tDLL Name:"), UnorderedElementsAre("KERNEL32.dll", "msvcrt.dll"));
  std::vector<std::string> exports = listed_after("\t[ ");
  std::erase(exports, "RVA");  // the same again, as addresses
  EXPECT_THAT(exports, UnorderedElementsAre("GetFilterPluginTable", "InitializeLogger",
                                            "UninitializePlugin"));
}

TEST_F(AviUtl, EveryKernelIsRightUpAndDown) {
  const std::pair<std::string, std::string> kernels[] = {{"Nearest", "nearest"},
                                                         {"Linear", "bilinear"},
                                                         {"Cubic spline", "bspline"},
                                                         {"Cubic convolution", "bicubic"},
                                                         {"Mitchell", "mitchell"},
                                                         {"Spline16", "spline16"},
                                                         {"Spline36", "spline36"},
                                                         {"Spline64", "spline64"},
                                                         {"Area", "area"},
                                                         {"Sinc", "sinc"},
                                                         {"Lanczos-2", "lanczos2"},
                                                         {"Lanczos-3", "lanczos3"},
                                                         {"Lanczos-4", "lanczos4"}};
  std::string steps;
  for (const auto& [label, name] : kernels) {
    steps.append("Kernel=").append(label).append(",Zoom=250").append(kRun);
    steps.append("Zoom=37.5").append(kRun);
  }
  host(steps);
  int run = 0;
  for (const auto& [label, name] : kernels) {
    SCOPED_TRACE(label);
    for (const auto& [width, height] : {std::pair{300, 200}, {45, 30}}) {
      const Picture output = result(run++, width, height);
      expect_near(output, library_result(source(), output.description, "kernel=" + name), 0);
    }
  }
}

TEST_F(AviUtl, ThePixelsAreWithinTheErrorBound) {
  host("Zoom=175" + kRun + "Linear light=1,Anti-ringing=80" + kRun);
  expect_converted({result(0, 210, 140)}, {source()});
  expect_converted({result(1, 210, 140)}, {source()}, "linear=1 antiring=0.8");
}

TEST_F(AviUtl, TheTapsAreForSincAlone) {
  host("Zoom=200,taps=5.2" + kRun + "Kernel=Sinc" + kRun);
  const Description output("rgba", 240, 160);
  expect_near(result(0, 240, 160), library_result(source(), output), 0);
  expect_near(result(1, 240, 160), library_result(source(), output, "kernel=sinc taps=5"), 0);
}

TEST_F(AviUtl, NothingToScaleIsLeftAloneAndTheLeastResultIsOnePixel) {
  write_file(folder() / "empty", "");
  write_frames("small.rgba", {noise({"rgba", 3, 2})});
  const Outcome outcome = host(kRun + "Zoom=1,Device=CPU,run,empty,0,0,run,small.rgba,3,2");
  EXPECT_THAT(split(outcome.out, '\n'), ElementsAre("done 120x80", "done 0x0", "done 1x1"));
  expect_near(result(0, 120, 80), source(), 0);
}

TEST_F(AviUtl, WithoutAGpuItSaysSoOnce) {
  EXPECT_THAT(split(host("Zoom=50" + kRun + "Zoom=25" + kRun).out, '\n'),
              ElementsAre(ContainsRegex("log W gpuscale: scaling on the CPU: .*(nvcuda|nvcc)"),
                          "done 60x40", "done 30x20"));
}

TEST_F(AviUtl, AFailureIsLoggedOnceAndLeavesThePicture) {
  write_frames("wide.rgba", {noise({"rgba", 2000, 1})});
  const Outcome outcome = host("Zoom=200,Device=GPU (CUDA)" + kRun + kRun +
                               "Device=CPU,Zoom=1000,run,wide.rgba,2000,1,Zoom=200" + kRun);
  EXPECT_THAT(split(outcome.out, '\n'),
              ElementsAre(ContainsRegex("log E gpuscale: .*(no NVIDIA driver|without CUDA)"),
                          "failed 120x80", "failed 120x80", ContainsRegex("log E .*16384"),
                          "failed 2000x1", "done 240x160"));
  expect_near(result(1, 120, 80), source(), 0);
}

TEST_F(AviUtl, AHostMayEndWithoutSayingSo) {
  EXPECT_THAT(host("Zoom=400,Device=CPU" + kRun + "abandon").out, HasSubstr("done 480x320"));
}

TEST_F(AviUtl, WithADriverItLaunchesItsKernelsAndFreesAll) {
  if (given("GPUSCALE_STAND_IN").empty()) GTEST_SKIP() << "Needs the stand-in driver";
  set_variable("GPUSCALE_STAND_IN_TRACE=1");
  const std::string load = "load," + windows_file("nvcuda.dll");
  EXPECT_EQ(count_lines_with(host(load + ",table" + kRun).err, "stand-in:"), 0);

  const Outcome outcome = host(load + ",Zoom=200" + kRun + kRun + "Linear light=1" + kRun);
  EXPECT_THAT(split(outcome.out, '\n'),
              ElementsAre("done 240x160", "done 240x160", "done 240x160"));
  const auto calls = [&](const char* name) { return count_lines_with(outcome.err, name); };
  EXPECT_EQ(calls("cuLaunchKernelEx"), 4) << outcome;
  EXPECT_EQ(calls("cuMemAllocHost"), 3) << "for the source, the output and the weights\n"
                                        << outcome;
  EXPECT_EQ(calls("cuMemAlloc"), calls("cuMemFree")) << outcome;
  EXPECT_EQ(calls("cuDevicePrimaryCtxRelease"), 1) << outcome;
}

}  // namespace
}  // namespace gpuscale::test
