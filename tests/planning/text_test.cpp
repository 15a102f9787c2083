// Whole plans as text, so that a change to what the planner chooses is seen.
#include <gtest/gtest.h>

#include "planning/planner.hpp"

namespace gpuscale::test {
namespace {

std::string text_of(const Job& job, const NamedGpu& gpu) {
  const gs::Plan plan = gs::make_plan(recipe_of(job));
  std::string text = "\n" + to_text(plan);
  for (const gs::Stage& stage : plan.stages)
    text += plan_launch(stage, gpu.properties, gs::PathChoice::kAuto)->text() + "\n";
  return text;
}

constexpr Resize kToFullHd{3840, 2160, 1920, 1080};

TEST(PlanText, APlainResize) {
  const Job job = kToFullHd.job("nv12");
  const std::string plan = R"(@1)";
  EXPECT_EQ(text_of(job, kH100), plan + R"(@2)");
  EXPECT_EQ(text_of(job, kL4), plan + R"(@3)");
  EXPECT_EQ(text_of(job, kT4), plan + R"(@4)");
}

TEST(PlanText, HdrToSdr) {
  const Job job = kToFullHd.convert("p010 transfer=pq peak=4000",
                                    "nv12 transfer=bt1886 primaries=bt709 matrix=bt709");
  EXPECT_EQ(text_of(job.with("dither=auto"), kH100), R"(@5)");
}

TEST(PlanText, ATurnedCropInALetterboxedTensor) {
  const Job job = Resize{1920, 1080, 640, 640}.convert("nv12", "gbrpf32");
  EXPECT_EQ(text_of(job.with("crop=1600x900+8+4 rotate=90 fit=pad"), kA100), R"(@6)");
}

TEST(PlanText, LinearLight) {
  EXPECT_EQ(text_of(kToFullHd.job("rgb24").with("linear=1"), kRtx5090), R"(@7)");
}

}  // namespace
}  // namespace gpuscale::test
