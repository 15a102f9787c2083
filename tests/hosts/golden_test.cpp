// Fixed frames through the real programs. tests/golden/regenerate.sh writes them anew.
#include <cstdlib>

#include "hosts/harness/route.hpp"
#include "support/reference.hpp"

namespace gpuscale::test {
namespace {

namespace fs = std::filesystem;

struct Source {
  std::string file;
  std::string format;
  int width;
  int height;
  bool is_video;  // which NVDEC decodes and tensor cores scale

  Description description() const { return {format, width, height}; }
};

const Source kH264 = {"card.h264", "yuv420p", 96, 64, true};
const Source kHevc = {"card10.hevc", "yuv420p10le", 160, 144, true};
const Source kPng = {"card.png", "rgb24", 61, 45, false};

struct Golden {
  std::string file;
  Source source;
  std::string filter;
  std::string cli;
  int width;
  int height;
  Kernel kernel;

  Description description() const { return source.description().resized(width, height); }
  std::string output() const { return "out" + fs::path(file).extension().string(); }
};

std::ostream& operator<<(std::ostream& out, const Golden& golden) {
  return out << fs::path(golden.file).stem().string();
}

std::vector<Golden> goldens() {
  return {
      {"double.y4m", kH264, "cuda_lanczos=2", "--factor 2", 192, 128, Kernel::lanczos(3)},
      {"half_lanczos2.y4m", kH264, "cuda_lanczos=0.5:2", "--factor 0.5 --taps 2", 48, 32,
       Kernel::lanczos(2)},
      {"bicubic.y4m", kH264, "cuda_scale=70:-1:kernel=bicubic:b=0.2:c=0.4",
       "--size 70x-1 --kernel bicubic --b 0.2 --c 0.4", 70, 46, Kernel::bicubic(0.2, 0.4)},
      {"ten_bit_spline36.y4m", kHevc, "cuda_scale=106:96:kernel=spline36",
       "--size 106x96 --kernel spline36", 106, 96, Kernel::named("spline36")},
      {"odd_rgb.png", kPng, "cuda_scale=83:-1", "--size 83x-1", 83, 61, Kernel::lanczos(3)},
  };
}

fs::path golden_folder() { return build_folder() / "share/gpuscale/golden"; }

class GoldenFrame : public HostTest, public testing::WithParamInterface<Golden> {};

TEST_P(GoldenFrame, AgreesWithTheReference) {
  const Golden& golden = GetParam();
  const char* regenerated = std::getenv("GPUSCALE_REGENERATE_GOLDEN");
  const fs::path home = regenerated != nullptr ? regenerated : golden_folder();
  const std::string source = fetch(home / "sources" / golden.source.file);
  if (regenerated != nullptr) {
    ffmpeg("-i " + source + " -vf " + golden.filter + ":backend=cpu -strict unofficial -update 1 " +
           golden.file);
    fs::copy_file(folder() / golden.file, home / golden.file, fs::copy_options::overwrite_existing);
  }

  const Picture frame = decode(fetch(home / golden.file), golden.description()).at(0);
  const ExactPicture exact = reference_scale(decode(source, golden.source.description()).at(0),
                                             golden.description(), golden.kernel);
  EXPECT_EQ(find_mismatch(frame, exact, error_bound(*frame.description.format)), std::nullopt);
}

INSTANTIATE_TEST_SUITE_P(Each, GoldenFrame, testing::ValuesIn(goldens()),
                         testing::PrintToStringParamName());

struct GoldenRun {
  Golden golden;
  Route route;
};

std::ostream& operator<<(std::ostream& out, const GoldenRun& run) {
  return out << run.golden << '_' << run.route;
}

// `picture_routes` are those that the sources which are not video can take.
std::vector<GoldenRun> golden_runs(const std::vector<Route>& video_routes,
                                   const std::vector<Route>& picture_routes) {
  std::vector<GoldenRun> runs;
  for (const Golden& golden : goldens()) {
    for (const Route& route : golden.source.is_video ? video_routes : picture_routes) {
      runs.push_back({golden, route});
    }
  }
  return runs;
}

class GoldenRunTest : public RouteTest, public testing::WithParamInterface<GoldenRun> {
 protected:
  Route route() const override { return GetParam().route; }
  static const Golden& golden() { return GetParam().golden; }
  std::string source() const { return fetch(golden_folder() / "sources" / golden().source.file); }

  // Two results that are both within the error bound can round to neighbouring codes.
  void expect_golden_output() const {
    const std::vector<Picture> frames = decode(golden().output(), golden().description());
    ASSERT_EQ(frames.size(), 1);
    expect_near(frames[0],
                decode(fetch(golden_folder() / golden().file), golden().description()).at(0), 1);
  }
};

using GoldenFilter = GoldenRunTest;
using GoldenCli = GoldenRunTest;

TEST_P(GoldenFilter, Matches) {
  run_filter({.input = source(),
              .filter = golden().filter,
              .output = golden().output(),
              .format = golden().source.format});
  expect_golden_output();
}

TEST_P(GoldenCli, Matches) {
  run_cli(source() + ' ' + golden().cli + " -o " + golden().output());
  expect_golden_output();
}

INSTANTIATE_TEST_SUITE_P(Each, GoldenFilter,
                         testing::ValuesIn(golden_runs(filter_routes(),
                                                       {{"cpu", Frames::kSoftware},
                                                        {"general", Frames::kSoftware},
                                                        {"general", Frames::kUploaded}})),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Each, GoldenCli,
                         testing::ValuesIn(golden_runs(cli_routes(),
                                                       {{"cpu", Frames::kSoftware},
                                                        {"general", Frames::kSoftware}})),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace gpuscale::test
