// Dolby Vision, ICtCp, and the matrices of constant luminance or from the primaries.
#include "core/harness/devices.hpp"
#include "core/harness/paths.hpp"
#include "core/harness/refusal.hpp"
#include "support/patterns.hpp"
#include "support/source_light.hpp"

namespace gpuscale::test {
namespace {

constexpr Resize kSame{84, 68, 84, 68};  // room for whole MMA tiles of chroma
constexpr Resize kShrunk{60, 38, 28, 18};
constexpr const char* kSdr = " primaries=bt709 transfer=bt1886 matrix=bt709 range=limited";
constexpr const char* kHdr10 = " primaries=bt2020 transfer=pq matrix=bt2020 range=limited";
const std::string kProfile5 = " matrix=15 range=full primaries=bt2020 transfer=pq dolby_vision=5";
const std::string kProfile84 = " matrix=bt2020 transfer=hlg dolby_vision=8";

TEST_P(EveryPath, DolbyVisionIsReshaped) {
  for (const std::string& source : {kProfile5, kProfile84}) {
    for (const Resize& resize : {kSame, kShrunk, Resize{136, 136, 68, 68}}) {
      for (const Job& job :
           {resize.convert("p010" + source, std::string("nv12") + kSdr),
            resize.convert("p010" + source, "rgb24 primaries=bt709 transfer=bt1886"),
            resize.convert("yuv420p10" + source, std::string("p010") + kHdr10),
            resize.convert("yuv444p16" + source, std::string("yuv444p16") + kSdr)
                .with("tonemap=bt2390"),
            resize.convert("p010" + source, std::string("p010") + kSdr).with("linear=1")}) {
        expect_right(job, mild_noise(job.source));
      }
    }
  }
}

TEST_P(EveryPath, APlainResizeLeavesTheBaseLayerOfProfile8) {
  expect_right(kShrunk.convert("p010" + kProfile84, "p010"));
}

TEST_P(EveryPath, MatricesThatNeedLightAreRight) {
  for (const std::string source :
       {" matrix=12 primaries=p3 transfer=pq", " matrix=12 primaries=bt709 transfer=bt1886",
        " matrix=14 primaries=bt2020 transfer=pq", " matrix=14 primaries=bt2020 transfer=hlg",
        " matrix=10 primaries=bt2020 transfer=bt1886", " matrix=13 primaries=p3 transfer=pq"}) {
    for (const Job& job : {kSame.convert("yuv444p16" + source, "rgb48"),
                           kShrunk.convert("p010" + source, std::string("nv12") + kSdr),
                           kShrunk.convert("p010" + source, std::string("p010") + kHdr10),
                           kShrunk.convert("p010" + source, "p010")})
      expect_right(job, mild_noise(job.source));
  }
}

TEST(DolbyVision, Profile5BecomesHdr10ByDefault) {
  gpuscale_image source = make_image("p010", 64, 64);
  source.matrix = GPUSCALE_MATRIX_IPT;
  source.dolby_vision = 1;
  const gpuscale_image output = derive_output(source, {});
  EXPECT_EQ(std::tuple(output.matrix, output.range, output.primaries, output.transfer),
            std::tuple(GPUSCALE_MATRIX_BT2020, GPUSCALE_RANGE_LIMITED, GPUSCALE_PRIMARIES_BT2020,
                       GPUSCALE_TRANSFER_PQ));
  EXPECT_FALSE(keeps_light(source, {}));
}

TEST(DolbyVision, ARunWithNoMetadataOrBadMetadataIsRefused) {
  const Job job = kSame.convert("p010" + kProfile5, std::string("p010") + kHdr10);
  const Plan plan = job.plan_on(shared_cpu());
  const FrameBuffer source(job.source, GPUSCALE_MEMORY_HOST);
  const FrameBuffer output(job.output, GPUSCALE_MEMORY_HOST);
  EXPECT_TRUE(throws(
      GPUSCALE_ERROR_INVALID_ARGUMENT, [&] { plan.run(source.frame(), output.frame()); },
      "gpuscale_run_with"));

  gpuscale_dolby_vision metadata = sample_dolby_vision(5);
  const auto run = [&] {
    plan.run_with(source.frame(), output.frame(), {sizeof(gpuscale_run_values), 0, &metadata});
  };
  metadata.curves[0].pieces = 9;
  EXPECT_TRUE(throws(GPUSCALE_ERROR_INVALID_ARGUMENT, run, "Dolby Vision"));
  metadata.curves[0].mmr_order = 1;
  EXPECT_TRUE(throws(GPUSCALE_ERROR_UNSUPPORTED, run, "regression"));
}

}  // namespace
}  // namespace gpuscale::test
