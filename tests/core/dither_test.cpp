// Dither keeps the mean, leaves exact codes alone, and hides in high frequencies.
#include <cmath>
#include <complex>
#include <numbers>

#include "core/harness/paths.hpp"
#include "support/compare.hpp"
#include "support/patterns.hpp"

namespace gpuscale::test {
namespace {

constexpr const char* kPatterns[] = {"dither=blue", "dither=ordered"};

// 10-bit limited range to 8-bit divides by 4, so a flat 401 is a quarter above 100.
Job to_eight_bits(const Resize& resize, const char* dither) {
  return resize.convert("yuv444p10", "yuv444p").with(dither);
}

TEST_P(EveryPath, DitherKeepsTheMeanOfARamp) {
  constexpr int kStep = 32;
  constexpr Resize kSame{16 * kStep, kStep, 16 * kStep, kStep};
  constexpr Resize kHalved{32 * kStep, 2 * kStep, 16 * kStep, kStep};
  for (const char* dither : kPatterns) {
    for (const Job& undithered :
         {kSame.convert("p410", "nv24"), kSame.convert("gray16", "gray"),
          kHalved.convert("p010", "rgb24"), kSame.convert("gbrpf32", "gbrp10"),
          kHalved.convert("p010 transfer=pq", "nv24 transfer=bt1886")}) {
      const Job job = undithered.with(dither);
      const Picture ramp = draw(job.source, [&](size_t, int x, int) {
        return (0.45 + 0.016 * x / job.source.width) * job.source.format->max_code();
      });
      const ExactPicture exact = exact_result(job, ramp);
      with_result(job, ramp, [&](const Picture& output) {
        EXPECT_TRUE(
            no_mismatch(find_mismatch(output, exact, error_bound(*job.output.format) + 0.5)));
        for (size_t channel = 0; channel < exact.channels.size(); ++channel) {
          std::vector<double> mean_errors(job.output.width / kStep);
          for (size_t i = 0; i < exact.channels[channel].samples.size(); ++i) {
            mean_errors[i % job.output.width / kStep] +=
                (output.channels[channel].samples[i] - exact.channels[channel].samples[i]) /
                (kStep * kStep);
          }
          for (const double error : mean_errors)
            ASSERT_NEAR(error, 0, 0.1) << "channel " << channel;
        }
      });
    }
  }
}

TEST_P(EveryPath, DitherLeavesAnExactCodeAlone) {
  for (const char* dither : kPatterns) {
    const Job same = to_eight_bits({128, 128, 128, 128}, dither);
    const Picture codes = noise(same.output);
    const Picture source = draw(same.source, [&](size_t channel, int x, int y) {
      return 4 * codes.channels[channel].at(x, y);
    });
    with_result(same, source,
                [&](const Picture& output) { EXPECT_TRUE(same_pixels(output, codes)); });

    const Job resized = to_eight_bits({150, 90, 128, 128}, dither);
    with_result(resized, flat(resized.source, {940, 64, 1020}), [&](const Picture& output) {
      EXPECT_TRUE(same_pixels(output, flat(resized.output, {235, 16, 255})));
    });
  }
}

TEST_P(EveryPath, ByDefaultOnlyALossOfDepthIsDithered) {
  const auto expect_default = [&](const char* from, const char* to, const char* dither) {
    Job job = Resize{40, 30, 50, 20}.convert(from, to);
    job.settings = {};
    const Picture source = noise(job.source);
    with_result(job.with(dither), source, [&](const Picture& expected) {
      with_result(job, source,
                  [&](const Picture& output) { EXPECT_TRUE(same_pixels(output, expected)); });
    });
  };
  expect_default("p010", "nv12", "dither=blue");
  expect_default("grayf32", "gray14", "dither=blue");
  expect_default("grayf32", "gray16", "dither=none");
  expect_default("nv12", "rgb24", "dither=none");
  expect_default("nv12", "p010", "dither=none");
}

TEST_P(EveryPath, OneDitherPatternTilesEveryChannel) {
  for (const auto& [dither, period] : {std::pair{"dither=blue", 64}, {"dither=ordered", 16}}) {
    const Job job = to_eight_bits({200, 150, 200, 150}, dither);
    with_result(job, flat(job.source, 401), [&, side = period](const Picture& output) {
      const Picture tiled = draw(job.output, [&](size_t, int x, int y) {
        return output.channels[0].at(x % side, y % side);
      });
      EXPECT_TRUE(same_pixels(output, tiled));
    });
  }
}

TEST_P(EveryPath, OrderedDitherMakesAChessboardOfAHalf) {
  const Job job = to_eight_bits({32, 32, 32, 32}, "dither=ordered");
  with_result(job, flat(job.source, 402), [&](const Picture& output) {
    const int phase = output.channels[0].at(0, 0) == 100 ? 0 : 1;
    EXPECT_TRUE(same_pixels(
        output, draw(job.output, [&](size_t, int x, int y) { return 100 + (x + y + phase) % 2; })));
  });
}

// At (u, v) cycles across the grid.
double power_at(const Grid<float>& grid, int u, int v) {
  std::complex<double> sum;
  for (int y = 0; y < grid.height; ++y) {
    for (int x = 0; x < grid.width; ++x) {
      const double angle = 2 * std::numbers::pi * (u * x + v * y) / grid.width;
      sum += std::polar<double>(grid.at(x, y), angle);
    }
  }
  return std::norm(sum) / grid.samples.size();
}

TEST_P(EveryPath, BlueNoiseHasNoLowFrequenciesAndNoTone) {
  const Job job = to_eight_bits({64, 64, 64, 64}, "dither=blue");
  for (const int quarters : {1, 2, 3}) {
    with_result(job, flat(job.source, 400 + quarters), [&](const Picture& output) {
      const double white_noise = quarters * (4 - quarters) / 16.0;
      double low = 0;
      for (int u = -6; u <= 6; ++u) {
        for (int v = 1; v <= 6; ++v) low += power_at(output.channels[0], u, v) / (13 * 6);
      }
      EXPECT_LT(low, 0.1 * white_noise);

      // A regular pattern would put its power here.
      for (const auto& [u, v] : {std::pair{32, 32}, {32, 0}, {0, 32}, {16, 16}}) {
        EXPECT_LT(power_at(output.channels[0], u, v), 30 * white_noise) << u << ", " << v;
      }
    });
  }
}

}  // namespace
}  // namespace gpuscale::test
