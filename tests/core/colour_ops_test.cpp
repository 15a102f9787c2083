// Transfers, primaries and scaling in linear light.
#include <cmath>

#include "core/harness/paths.hpp"
#include "support/patterns.hpp"

namespace gpuscale::test {
namespace {

constexpr Resize kSame{24, 14, 24, 14};
constexpr Resize kResized{31, 18, 22, 25};

TEST_P(EveryPath, EveryTransferConvertsToEveryOther) {
  constexpr const char* kTransfers[] = {"bt1886", "srgb",    "linear", "pq",
                                        "hlg",    "gamma22", "gamma28"};
  for (const std::string from : kTransfers) {
    for (const std::string to : kTransfers) {
      const std::string source = " matrix=bt2020 transfer=" + from;
      const std::string output = " transfer=" + to;
      expect_right(kSame.convert("yuv444p16" + source, "yuv444p16" + output));
      expect_right(kResized.convert("p010" + source, "p010" + output));
      expect_right(kResized.convert("p010" + source, "gbrpf32" + output));
    }
  }
}

TEST_P(EveryPath, EveryPrimariesConvertToEveryOther) {
  constexpr const char* kPrimaries[] = {"bt601", "bt470bg",  "bt709", "bt2020",
                                        "p3",    "smpte431", "bt470m"};
  for (const std::string from : kPrimaries) {
    for (const std::string to : kPrimaries) {
      expect_right(kSame.convert("rgb48 primaries=" + from, "rgb48 primaries=" + to));
      expect_right(kResized.convert("nv12 matrix=bt709 primaries=" + from,
                                    "nv12 matrix=bt709 primaries=" + to));
    }
  }
}

TEST_P(EveryPath, TagsThatAreShownAlikeAreNotConverted) {
  const auto expect_copy = [&](const std::string& from, const std::string& to) {
    const Job job = kSame.convert("nv12 " + from, "nv12 " + to);
    const Picture source = noise(job.source);
    with_result(job, source,
                [&](const Picture& output) { EXPECT_TRUE(same_pixels(output, source)); });
  };
  for (const std::string transfer :
       {"smpte170m", "smpte240m", "iec61966-2-4", "bt1361e", "bt2020-10", "bt2020-12"}) {
    expect_copy("transfer=" + transfer, "transfer=bt1886");
  }
  expect_copy("matrix=bt470bg", "matrix=bt601");
  expect_copy("primaries=smpte240m", "primaries=bt601");
}

TEST_P(EveryPath, LinearLightKeepsTheBrightnessOfFineDetail) {
  const Job job = Resize{96, 96, 48, 48}.convert("gray transfer=bt1886", "gray");
  const Picture stripes = draw(job.source, [](size_t, int x, int) { return x % 2 * 255; });
  with_result(job.with("linear=1"), stripes, [](const Picture& output) {
    const auto half_the_light = [](size_t, int, int) { return 255 * std::pow(0.5, 1 / 2.4); };
    EXPECT_TRUE(interior_is(output, half_the_light, 0.75));
  });
}

TEST_P(EveryPath, LinearLightIsRight) {
  for (const Resize& resize : {Resize{53, 37, 71, 49}, Resize{90, 61, 37, 23}}) {
    for (const Job& job :
         {resize.job("nv12"), resize.job("gray16"), resize.job("rgb0"), resize.job("rgba"),
          resize.job("yuva420p10"), resize.convert("rgb24", "gbrpf32 transfer=linear"),
          resize.convert("p010 transfer=hlg", "p010"),
          resize.convert("p010 transfer=pq", "rgb24 primaries=bt709 transfer=srgb")}) {
      expect_right(job.with("linear=1"));
    }
  }
}

}  // namespace
}  // namespace gpuscale::test
