// HDR to SDR.
#include <algorithm>
#include <cmath>

#include "core/harness/devices.hpp"
#include "core/harness/paths.hpp"
#include "support/compare.hpp"
#include "support/patterns.hpp"
#include "support/transfer.hpp"

namespace gpuscale::test {
namespace {

constexpr const char* kCurves[] = {"auto", "bt2390", "hable", "mobius", "reinhard", "clip"};

Job to_sdr(const Resize& resize, const std::string& from, const std::string& format) {
  const bool is_yuv = find_format(format).family == Family::kYuv;
  return resize.convert(
      from, format + (is_yuv ? " matrix=bt709" : "") + " primaries=bt709 transfer=bt1886");
}

TEST_P(EveryPath, EveryToneCurveIsRight) {
  constexpr Resize kResize{40, 26, 28, 18};
  for (const std::string curve : kCurves) {
    for (const Job& job : {to_sdr(kResize, "p010 transfer=pq", "nv12"),
                           to_sdr(kResize, "p016 transfer=pq peak=4000", "rgb48"),
                           to_sdr(kResize, "p010 transfer=pq peak=4000", "p010").with("peak=600"),
                           to_sdr(kResize, "p010 transfer=pq peak=150", "p010"),
                           to_sdr(kResize, "p010 transfer=hlg", "p010"),
                           to_sdr(kResize, "p010 transfer=hlg", "rgb24").with("peak=400"),
                           kResize.convert("p010 transfer=pq peak=10000", "p010 transfer=hlg")}) {
      expect_right(job.with("tonemap=" + curve));
      expect_right(job.with("tonemap=" + curve), mild_noise(job.source));
    }
    const Job job = to_sdr(kResize, "gbrpf32 transfer=linear", "rgb48").with("peak=2000");
    Random random(1);
    expect_right(job.with("tonemap=" + curve), draw(job.source, [&](size_t, int, int) {
                   return 12 * std::pow(random.fraction(), 4);
                 }));
  }
}

// Noise has colours far outside the gamut, and signals beyond black and the peak.
TEST_P(EveryPath, ToneMappingIsRightWhereNothingShrinks) {
  for (const Resize& resize : {Resize{112, 64, 112, 64}, {40, 26, 70, 50}}) {
    for (const std::string curve : {"auto", "bt2390", "hable"}) {
      for (const char* format : {"nv12", "p010", "rgb24", "gbrp10", "bgra", "yuv444p16"}) {
        const Job job = to_sdr(resize, "p010 transfer=pq", format).with("tonemap=" + curve);
        expect_right(job);
        expect_right(job, mild_noise(job.source));
      }
    }
    expect_right(resize.convert("yuv420p10 transfer=pq", "gbrp10 primaries=bt709 transfer=bt470m"));
  }
}

// With no filtering, the tensor path also takes outputs that are deeper than its samples.
TEST_P(EveryPath, ToneMappingIsRightToDeepSamples) {
  constexpr Resize kSame{48, 36, 48, 36};
  for (const char* format : {"gbrpf32", "rgb48", "yuv444p16", "p016"}) {
    const Job whole = to_sdr(kSame, "yuv444p10 transfer=pq", format);
    expect_right(whole, mild_noise(whole.source));
    for (const Resize& resize : {kSame, Resize{96, 72, 48, 36}}) {
      Job nearest = to_sdr(resize, "p010 transfer=pq", format);
      nearest.kernel = Kernel::named("nearest");
      expect_right(nearest, mild_noise(nearest.source));
    }
  }
}

// The tensor path has kernels of its own for these. They store whole MMA tiles of aligned bytes in
// one way, and everything else in another.
constexpr Resize kToYuv[] = {
    {150, 98, 150, 98}, {149, 97, 149, 97}, {200, 140, 100, 70}, {200, 140, 72, 50}};

TEST_P(EveryPath, MeasuredTonesAreRightInEveryLayoutOfYuv) {
  for (const Resize& resize : kToYuv) {
    for (const char* format : {"nv12", "nv21", "yuv420p", "yuvj420p", "p010", "yuv422p", "nv24"})
      expect_right(to_sdr(resize, "p010 transfer=pq", format));
    for (const std::string format : {"p210", "p410"})
      expect_right(to_sdr(resize, format + " transfer=pq", "nv12"));
    Job job = to_sdr(resize, "p010 transfer=pq", "nv12");
    expect_right(job, mild_noise(job.source), {memory(), {.offset = 2}}, {memory(), {.offset = 4}});
    for (const char* framing : {"flip=vertical", "rotate=180", "crop=128x96+8+0 fit=pad"})
      expect_right(job.with(framing));
    job.source.chroma_loc = job.output.chroma_loc = GPUSCALE_CHROMA_LOC_TOP_LEFT;
    expect_right(job, mild_noise(job.source));
    std::swap(job.output.width, job.output.height);
    expect_right(job.with("rotate=90"));
  }
}

// Two patterns that are out of step differ in about a third of the codes.
TEST_P(EveryGpuPath, MeasuredTonesAreDitheredAsOnTheCpu) {
  for (const Resize& resize : kToYuv) {
    for (const char* format : {"nv12", "yuv420p"}) {
      const Job job = to_sdr(resize, "p010 transfer=pq", format).with("dither=blue");
      const Picture source = mild_noise(job.source);
      const Placement host{GPUSCALE_MEMORY_HOST};
      const Picture expected = scale(job.plan_on(shared_cpu()), source, job.output, host, host);
      with_result(job, source, [&](const Picture& output) {
        EXPECT_TRUE(no_mismatch(find_mismatch(output, expected, 1)));
        EXPECT_LT(mean_difference(output, expected), 0.02);
      });
    }
  }
}

// A flat picture has no bright neighbour to widen the bound.
TEST_P(EveryPath, ToneMappingIsRightNextToBlack) {
  for (const Resize& resize : {Resize{8, 8, 8, 8}, {8, 8, 4, 4}}) {
    for (const std::string transfer : {"bt1886", "bt470bg"}) {
      const Job job =
          resize.convert("p010 transfer=pq", "gbrp10 primaries=bt709 transfer=" + transfer);
      for (const char* curve : {"tonemap=auto", "tonemap=reinhard"}) {
        for (const double luma : {64, 65, 66, 67, 69, 72})
          expect_right(job.with(curve), flat(job.source, {luma, 512, 512}));
      }
    }
  }
}

TEST_P(EveryPath, ReferenceWhiteIsBrightAndAlikeFromPqAndHlg) {
  const std::pair<const char*, double> documented[] = {{"tonemap=bt2390", 0.90},
                                                       {"tonemap=hable", 0.76},
                                                       {"tonemap=mobius", 0.85},
                                                       {"tonemap=reinhard", 0.76},
                                                       {"tonemap=clip", 1}};
  for (const auto& [curve, level] : documented) {
    for (const auto& [source, white] :
         {std::pair{"p010 transfer=pq", 573.0}, {"p010 transfer=hlg", 721.0}}) {
      const Job job = to_sdr({8, 8, 4, 4}, source, "p010").with(curve);
      with_result(job, flat(job.source, {white, 512, 512}),
                  [wanted = level](const Picture& output) {
                    EXPECT_NEAR((output.channels[0].at(1, 1) - 64) / 876, wanted, 0.01);
                  });
    }
  }
}

TEST_P(EveryPath, NoToneCurveRunsBackwards) {
  for (const std::string curve : kCurves) {
    for (const char* tags : {"transfer=hlg", "transfer=pq peak=250", "transfer=pq peak=1000",
                             "transfer=pq peak=10000"}) {
      for (const char* format : {"yuv444p", "yuv444p10", "yuv444p16"}) {
        const Job job = to_sdr({1024, 1, 1024, 1}, std::string("yuv444p10 ") + tags, format);
        const Picture ramp =
            draw(job.source, [](size_t channel, int x, int) { return channel == 0 ? x : 512; });
        with_result(job.with("tonemap=" + curve), ramp, [&](const Picture& output) {
          const std::vector<float>& luma = output.channels[0].samples;
          EXPECT_EQ(std::ranges::is_sorted_until(luma) - luma.begin(), 1024) << "it falls there";
          const int unit = 1 << (job.output.format->depth - 8);
          EXPECT_NEAR(luma.front(), 16 * unit, 1);
          if (curve == "auto") return;  // it leaves room above the picture's own peak
          EXPECT_NEAR(luma.back(), 235 * unit, 1);
        });
      }
    }
  }
}

}  // namespace
}  // namespace gpuscale::test
