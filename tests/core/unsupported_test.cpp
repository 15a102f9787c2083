// What cannot be done is refused before any frame, with the cause.
#include "core/harness/devices.hpp"
#include "core/harness/paths.hpp"
#include "core/harness/refusal.hpp"

namespace gpuscale::test {
namespace {

constexpr Resize kResize{64, 48, 32, 24};

testing::AssertionResult is_refused(const Job& job, std::string_view cause,
                                    gpuscale_status status = GPUSCALE_ERROR_UNSUPPORTED) {
  return throws(
             status, [&] { job.plan_on(shared_cpu()); }, cause)
         << " for " << job;
}

TEST(Unsupported, AConversionIsRefusedWithBothSidesNamed) {
  for (const Job& job :
       {kResize.convert("nv12", "yuyv422"), kResize.convert("p010 matrix=8", "rgb24"),
        kResize.convert("rgb24", "p010 matrix=14"),
        kResize.convert("p010 transfer=9", "nv12 transfer=bt1886"),
        kResize.convert("p010 transfer=9", "nv12").with("linear=1"),
        kResize.convert("p010 primaries=22", "nv12 primaries=bt709"),
        kResize.convert("rgba premultiplied=1", "gbrap premultiplied=1 transfer=linear"),
        kResize.convert("rgba premultiplied=1", "gbrap premultiplied=1 primaries=p3")}) {
    EXPECT_TRUE(is_refused(job, job.source.format->name));
    EXPECT_TRUE(is_refused(job, job.output.format->name));
  }
}

TEST(Unsupported, TheTagIsNamed) {
  EXPECT_TRUE(is_refused(kResize.convert("p010 matrix=8", "rgb24"), "matrix ycgco is not"));
  EXPECT_TRUE(is_refused(kResize.convert("p010 matrix=99", "rgb24"), "matrix 99 is not"));
  EXPECT_TRUE(is_refused(kResize.convert("p010 transfer=9", "nv12 transfer=bt1886"),
                         "transfer log100 is not"));
  EXPECT_TRUE(is_refused(kResize.convert("p010 primaries=22", "nv12 primaries=bt709"),
                         "primaries ebu3213 are not"));
}

TEST(Unsupported, DolbyVisionProfile5IsAlwaysRefused) {
  for (const char* output : {"p010 matrix=15", "p010", "nv12 matrix=bt709 transfer=bt1886"}) {
    EXPECT_TRUE(is_refused(kResize.convert("p010 matrix=15", output), "Dolby Vision"));
  }
}

TEST(Unsupported, AnInterlacedPictureCannotTakeAQuarterTurn) {
  const Job job = kResize.convert("nv12 fields=top", "nv12").with("rotate=90");
  EXPECT_TRUE(is_refused(job, "interlaced"));
  EXPECT_NO_THROW(job.with("interlaced=0").plan_on(shared_cpu()));
}

TEST(Unsupported, ACropMustLieInThePicture) {
  for (const char* crop : {"crop=65x48", "crop=32x24+32.5+0", "crop=32x24+0+25"}) {
    EXPECT_TRUE(
        is_refused(kResize.job("nv12").with(crop), "crop", GPUSCALE_ERROR_INVALID_ARGUMENT));
  }
}

TEST_P(EveryPath, ATagThatCannotBeConvertedPassesThroughWhereItIsNotNeeded) {
  expect_right(kResize.convert("p010 matrix=14 primaries=22 transfer=9", "yuv444p"));
  expect_right(kResize.convert("p010 matrix=bt709 primaries=22 transfer=9", "rgb24"));
}

}  // namespace
}  // namespace gpuscale::test
