// Fixed frames through the real programs. tests/golden/regenerate.sh writes them anew.
#include <cstdlib>

#include "hosts/harness/clips.hpp"
#include "hosts/harness/route.hpp"
#include "support/reference.hpp"

namespace gpuscale::test {
namespace {

namespace fs = std::filesystem;

struct Source {
  std::string file;
  Description description;
  bool is_video;  // which NVDEC decodes
};

struct Golden {
  std::string file;
  Source source;
  std::string filter;
  std::string cli;
  Description description;
  Kernel kernel = Kernel::lanczos(3);
  std::string settings{};  // for the reference
  bool suits_tensor_cores = source.is_video;

  std::string output() const { return "out" + fs::path(file).extension().string(); }
  std::string new_format() const {
    return description.format == source.description.format ? "" : description.format->name;
  }
};

std::ostream& operator<<(std::ostream& out, const Golden& golden) {
  return out << fs::path(golden.file).stem().string();
}

std::vector<Golden> goldens() {
  const Source h264 = {"card.h264", {"yuv420p", 96, 64}, true};
  const Source hevc = {"card10.hevc", {"yuv420p10le", 160, 144}, true};
  const Source hdr = {"ramps_hdr10.hevc", hdr_clip_description().with("peak=1500"), true};
  const Source png = {"card.png", {"rgb24", 61, 45}, false};
  const Source disc = {"disc.png", {"rgba", 64, 48}, false};
  return {
      {"double.y4m", h264, "cuda_lanczos=2", "--factor 2", {"yuv420p", 192, 128}},
      {"half_lanczos2.y4m",
       h264,
       "cuda_lanczos=0.5:2",
       "--factor 0.5 --taps 2",
       {"yuv420p", 48, 32},
       Kernel::lanczos(2)},
      {"bicubic.y4m",
       h264,
       "cuda_scale=70:-1:kernel=bicubic:b=0.2:c=0.4",
       "--size 70x-1 --kernel bicubic --b 0.2 --c 0.4",
       {"yuv420p", 70, 46},
       Kernel::bicubic(0.2, 0.4)},
      {"ten_bit_spline36.y4m",
       hevc,
       "cuda_scale=106:96:kernel=spline36",
       "--size 106x96 --kernel spline36",
       {"yuv420p10le", 106, 96},
       Kernel::named("spline36")},
      {"odd_rgb.png", png, "cuda_scale=83:-1", "--size 83x-1", {"rgb24", 83, 61}},
      {"to_rgba.png",
       h264,
       "cuda_colorspace=in_matrix=bt709",
       "--in-matrix bt709",
       {"rgba", 96, 64},
       Kernel::lanczos(3),
       "in_matrix=bt709"},
      {"tone_mapped.y4m", hdr, "cuda_tonemap=80:-2:dither=none",
       "--size 80x-2 --tonemap auto --dither none", sdr_description("yuv420p", 80, 72)},
      {"framed.y4m",
       h264,
       "cuda_scale=80:64:crop=70.5x48+10.25+8:rotate=90:flip=horizontal:fit=pad:pad_color=blue",
       "--size 80x64 --crop 70.5x48+10.25+8 --rotate 90 --flip horizontal --fit pad --pad-color "
       "blue",
       {"yuv420p", 80, 64},
       Kernel::lanczos(3),
       "crop=70.5x48+10.25+8 rotate=90 flip=horizontal fit=pad pad_color=blue",
       false},
      {"alpha.png", disc, "cuda_scale=40:30", "--size 40x30", {"rgba", 40, 30}},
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
    ffmpeg("-i " + source + " -vf " + golden.filter + ":backend=cpu:format=" +
           golden.description.format->name + " -strict unofficial -update 1 " + golden.file);
    fs::copy_file(folder() / golden.file, home / golden.file, fs::copy_options::overwrite_existing);
  }

  const Picture frame = decode(fetch(home / golden.file), golden.description).at(0);
  const ExpectedPicture expected =
      reference_run(decode(source, golden.source.description).at(0), golden.description,
                    golden.kernel, Settings().with(golden.settings));
  EXPECT_EQ(find_error(frame, expected), std::nullopt);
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
      if (route.path != "tensor" || golden.suits_tensor_cores) runs.push_back({golden, route});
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
    const std::vector<Picture> frames = decode(golden().output(), golden().description);
    ASSERT_EQ(frames.size(), 1);
    expect_near(frames[0],
                decode(fetch(golden_folder() / golden().file), golden().description).at(0), 1);
  }
};

using GoldenFilter = GoldenRunTest;
using GoldenCli = GoldenRunTest;

TEST_P(GoldenFilter, Matches) {
  run_filter({.input = source(),
              .filter = golden().filter,
              .output = golden().output(),
              .format = golden().source.description.format->name,
              .new_format = golden().new_format()});
  expect_golden_output();
}

TEST_P(GoldenCli, Matches) {
  const std::string format = golden().new_format();
  run_cli(source() + ' ' + golden().cli + (format.empty() ? "" : " --format " + format) + " -o " +
          golden().output());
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
