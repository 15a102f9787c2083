// Whole plans as text, so that a change to what the planner chooses is seen.
#include <gtest/gtest.h>

#include "planning/planner.hpp"

namespace gpuscale::test {
namespace {

std::string text_of(const Job& job, const NamedGpu& gpu) {
  const gs::Plan plan = gs::make_plan(recipe_of(job));
  std::string text = "\n" + to_text(plan);
  for (const auto& stage : plan_launches(plan, gpu.properties, gs::PathChoice::kAuto))
    text += stage.launch->text() + "\n";
  return text;
}

constexpr Resize kToFullHd{3840, 2160, 1920, 1080};

TEST(PlanText, APlainResize) {
  const Job job = kToFullHd.job("nv12");
  const std::string plan = R"(
source: nv12 3840x2160, chroma left, range limited, matrix bt709, primaries bt709, transfer bt1886
output: nv12 1920x1080, chroma left, range limited, matrix bt709, primaries bt709, transfer bt1886
kernel: lanczos3
pass:   Y 1920x1080 from Y 3840x2160 (12x12 taps)
pass:   UV 960x540 from UV 1920x1080 (12x12 taps)
)";
  EXPECT_EQ(text_of(job, kH100), plan +
                                     "cuda tensor (fp16; planes_byte_byte_3; 765 tiles of 4 tasks; "
                                     "132 thread blocks of 24 warps with 6 x 24320 bytes)\n");
  for (const auto& gpu : {kL4, kT4}) {
    EXPECT_EQ(text_of(job, gpu),
              plan +
                  "cuda tensor (fp16; planes_byte_byte_3; 1530 tiles of 4 tasks; "
                  "1530 thread blocks of 4 warps with 1 x 14592 bytes)\n");
  }
}

TEST(PlanText, HdrToSdr) {
  const Job job = kToFullHd.convert("p010 transfer=pq peak=4000",
                                    "nv12 transfer=bt1886 primaries=bt709 matrix=bt709");
  EXPECT_EQ(text_of(job.with("dither=auto"), kH100), R"(
source: p010 3840x2160, chroma left, range limited, matrix bt2020, primaries bt2020, transfer pq
output: nv12 1920x1080, chroma left, range limited, matrix bt709, primaries bt709, transfer bt1886
kernel: lanczos3
pass:   Y 1920x1080 from Y 3840x2160 (12x12 taps), UV 1920x1080 (6x1 taps)
pass:   UV 960x540 from Y 3840x2160 (24x24 taps), UV 1920x1080 (12x12 taps)
colour: EOTF, tone map
tones:  auto, as measured
dither: blue
cuda measure
cuda tensor (split fp16; pixels_pq_shrunk; 510 tiles of 12 tasks; 132 thread blocks of 16 warps with 2 x 78720 bytes)
)");
}

TEST(PlanText, ToneMappingAtTheSameSize) {
  const Job job = Resize{3840, 2160, 3840, 2160}.convert(
      "p010 transfer=pq", "nv12 transfer=bt1886 primaries=bt709 matrix=bt709");
  const std::string text = text_of(job, kH100);
  EXPECT_EQ(text.substr(text.find("cuda tensor")),
            "cuda tensor (split fp16; pixels_pq_unscaled; 4080 tiles of 6 tasks; "
            "132 thread blocks of 24 warps with 8 x 11392 bytes)\n");
}

TEST(PlanText, ATurnedCropInALetterboxedTensor) {
  const Job job = Resize{1920, 1080, 640, 640}.convert("nv12", "gbrpf32");
  EXPECT_EQ(text_of(job.with("crop=1600x900+8+4 rotate=90 fit=pad"), kA100), R"(
source: nv12 1920x1080, chroma left, range limited, matrix bt709, primaries bt709, transfer bt1886
output: gbrpf32 640x640, range full, primaries bt709, transfer bt1886
kernel: lanczos3
crop:   1600x900+8+4
turn:   upside-down transposed
bars:   round 360x640+140+0
pass:   G B R 640x360 from Y 1920x1080 (15x15 taps), UV 960x540 (8x8 taps)
cuda fill
cuda general (fp32; tiles of 36x16)
)");
}

TEST(PlanText, RowsAreForWindowsThatWouldStarveTheWarps) {
  const auto hdr_to = [](int width, int height) {
    return text_of(
        Resize{3840, 2160, width, height}.convert("p010 transfer=pq", "nv12 transfer=bt1886"),
        kH100);
  };
  EXPECT_NE(hdr_to(1280, 720).find("; pixels_"), std::string::npos);
  EXPECT_NE(hdr_to(854, 480).find("; rows_"), std::string::npos);
}

TEST(PlanText, RowsAreForConversionsThatWouldHaveFewTasks) {
  const auto to_nv12 = [](const Resize& resize) {
    return text_of(resize.convert("rgb24", "nv12"), kH100);
  };
  EXPECT_NE(to_nv12({1280, 720, 360, 202}).find("; rows;"), std::string::npos);
  EXPECT_NE(to_nv12({1280, 720, 720, 404}).find("; pixels_"), std::string::npos);
  EXPECT_NE(to_nv12({4096, 2160, 1370, 796}).find("; pixels_"), std::string::npos);
}

TEST(PlanText, AThumbnailsTilesAreSharedInClustersWhereThereAreAny) {
  const auto has_clusters = [](const Job& job, const NamedGpu& gpu) {
    return text_of(job, gpu).find(" clusters of ") != std::string::npos;
  };
  constexpr Resize kThumbnail{1920, 1080, 64, 36};
  for (const Job& job : {kThumbnail.job("yuv444p"), Resize{640, 360, 64, 36}.job("yuva420p"),
                         kThumbnail.job("rgb24", Kernel::named("bicubic")).with("linear=1"),
                         kThumbnail.convert("nv12", "rgb24 primaries=p3")}) {
    EXPECT_TRUE(has_clusters(job, kH100)) << job;
    EXPECT_FALSE(has_clusters(job, kA100)) << job;
  }
  EXPECT_FALSE(has_clusters(Resize{7680, 4320, 640, 360}.job("nv12"), kH100));
}

TEST(PlanText, LinearLight) {
  EXPECT_EQ(text_of(kToFullHd.job("rgb24").with("linear=1"), kRtx5090), R"(
source: rgb24 3840x2160, range full, primaries bt709, transfer srgb
output: rgb24 1920x1080, range full, primaries bt709, transfer srgb
kernel: lanczos3
pass:   R G B 3840x2160 from RGB 3840x2160 (1x1 taps)
colour: EOTF, inverse EOTF
via:    float 3840x2160, range full, primaries bt709, transfer linear
pass:   RGB 1920x1080 from R 3840x2160 (12x12 taps), G 3840x2160 (12x12 taps), B 3840x2160 (12x12 taps)
colour: EOTF, inverse EOTF
cuda tensor (split fp16; rows_light; 1020 thread blocks of 12 warps with 86016 bytes)
)");
}

}  // namespace
}  // namespace gpuscale::test
