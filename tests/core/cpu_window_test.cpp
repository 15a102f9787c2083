// The CPU makes a float picture only a window at a time, and takes powers by its own means.
#include <cmath>

#include "core/harness/paths.hpp"
#include "support/patterns.hpp"

namespace gpuscale::test {
namespace {

Plan plan_on_cpu(const Job& job, const char* threads) {
  return job.plan_on(Device(Options{{"backend", "cpu"}, {"threads", threads}}));
}

bool is_fused(const Job& job, const char* threads) {
  return plan_on_cpu(job, threads).text().find("fused") != std::string::npos;
}

Picture scale_on_cpu(const Job& job, const Picture& source, const char* threads) {
  const FrameBuffer from(source, GPUSCALE_MEMORY_HOST);
  const FrameBuffer to(job.output, GPUSCALE_MEMORY_HOST);
  plan_on_cpu(job, threads).run(from.frame(), to.frame());
  return to.read();
}

// Each of these has several bands in each of several regions.
TEST(CpuWindows, TheirSeamsDoNotShow) {
  constexpr Resize kShrunk{1301, 404, 650, 204};
  constexpr Resize kEnlarged{310, 204, 701, 452};
  constexpr Resize kOnlyDown{701, 404, 701, 204};
  for (const Job& job :
       {kShrunk.job("nv12").with("linear=1"), kShrunk.job("yuv410p").with("linear=1 flip=both"),
        kShrunk.job("yuva420p").with("antiring=1 flip=vertical"),
        kShrunk.job("rgba64").with("linear=1 crop=1200x300+37+51"),
        kEnlarged.job("yuv420p10").with("linear=1 interlaced=1"),
        kEnlarged.job("gbrap").with("rotate=90"), kOnlyDown.job("rgb48").with("linear=1")}) {
    EXPECT_TRUE(is_fused(job, "1")) << job;
    const Picture source = noise(job.source);
    const Picture alone = scale_on_cpu(job, source, "1");
    EXPECT_TRUE(is_right(alone, job, source)) << job;
    for (const char* threads : {"2", "16"})
      EXPECT_TRUE(same_pixels(scale_on_cpu(job, source, threads), alone)) << job;
  }
}

TEST(CpuWindows, AThumbnailKeepsAllItsThreads) {
  EXPECT_TRUE(is_fused(Resize{3840, 2160, 1920, 1080}.job("nv12").with("linear=1"), "16"));
  for (const int side : {36, 65, 160}) {
    const Job job = Resize{6000, 4000, side, side}.job("rgb24").with("linear=1");
    EXPECT_NE(plan_on_cpu(job, "16").text().find("fp32, 16 threads"), std::string::npos) << job;
  }
}

TEST(CpuPowers, HoldFromTheDarkestLightToTheBrightest) {
  constexpr int kStepsAnOctave = 37;
  constexpr int kWidth = 80 * kStepsAnOctave;
  for (const auto& [transfer, exponent] :
       {std::pair{"gamma22", 2.2}, {"bt1886", 2.4}, {"gamma28", 2.8}}) {
    const Job job{describe("grayf32 transfer=linear", kWidth, 1),
                  describe(std::string("grayf32 transfer=") + transfer, kWidth, 1)};
    const Picture light = draw(job.source, [](size_t /*channel*/, int x, int /*y*/) {
      return std::exp2(1.0 * x / kStepsAnOctave - 54);
    });
    const Picture signal = scale_on_cpu(job, light, "1");
    for (int x = 0; x < kWidth; ++x) {
      const double exact = std::pow(double{light.channels[0].at(x, 0)}, 1 / exponent);
      ASSERT_NEAR(signal.channels[0].at(x, 0) / exact, 1, 3e-6) << transfer << " at " << x;
    }
  }
}

}  // namespace
}  // namespace gpuscale::test
