// What tone mapping makes of charts: levels, hues, highlights, and steadiness.
#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "core/harness/paths.hpp"
#include "support/patterns.hpp"
#include "support/transfer.hpp"

namespace gpuscale::test {
namespace {

using Chart = std::function<Triple(int x, int y)>;  // in nits, with BT.2020's primaries

Triple grey(double nits) { return {nits, nits, nits}; }

Triple from_bt709(const Triple& nits) {
  static const Matrix matrix =
      primaries_conversion(GPUSCALE_PRIMARIES_BT709, GPUSCALE_PRIMARIES_BT2020);
  return times(matrix, nits);
}

// Lightness, and then the two axes of colour, from light with BT.709's primaries.
Triple oklab_of(const Triple& light) {
  Triple cones = times({{{0.41222147, 0.53633254, 0.05144599},
                         {0.2119035, 0.68069955, 0.10739696},
                         {0.08830246, 0.28171884, 0.6299787}}},
                       light);
  for (double& cone : cones) cone = std::cbrt(cone);
  return times({{{0.21045426, 0.79361779, -0.00407205},
                 {1.9779985, -2.4285922, 0.45059371},
                 {0.02590404, 0.78277177, -0.80867577}}},
               cones);
}

double degrees_between(const Triple& one, const Triple& other) {
  return std::abs(std::arg(std::complex(one[1], one[2]) / std::complex(other[1], other[2]))) * 180 /
         std::numbers::pi;
}

// Its colours in codes of 8 bits.
struct Shown {
  Triple codes(int x, int y = 0) const {
    return scaled(
        {picture.channels[0].at(x, y), picture.channels[1].at(x, y), picture.channels[2].at(x, y)},
        255.0 / 65535);
  }
  Triple oklab(int x, int y = 0) const {
    return oklab_of(Transfer(GPUSCALE_TRANSFER_BT709, GPUSCALE_PRIMARIES_BT709)
                        .decode(scaled(codes(x, y), 1.0 / 255)));
  }

  Picture picture;
};

class ToneChart : public EveryPath {
 protected:
  Shown show(int width, int height, const Chart& chart, const std::string& tags = "",
             const std::string& options = "") {
    const Job job =
        Resize{width, height, width, height}
            .convert("rgb48 transfer=pq " + tags, "rgb48 primaries=bt709 transfer=bt1886")
            .with(options);
    const Picture source = draw(job.source, [&](size_t channel, int x, int y) {
      return std::round(65535 * pq_signal(chart(x, y)[channel]));
    });
    return {scale(make_plan(job), source, job.output)};
  }
};

INSTANTIATE_TEST_SUITE_P(, ToneChart, testing::Values(GPUSCALE_PATH_CPU, GPUSCALE_PATH_GENERAL),
                         [](const auto& each) {
                           return each.param == GPUSCALE_PATH_CPU ? "cpu" : "cuda";
                         });

constexpr int kSteps = 960;

// Even in PQ.
Chart ramp_to(double nits) {
  return [top = pq_signal(nits)](int x, int) { return grey(pq_nits(top * x / (kSteps - 1))); };
}

int step_of(double nits, double top) {
  return static_cast<int>(std::lround(pq_signal(nits) / pq_signal(top) * (kSteps - 1)));
}

TEST_P(ToneChart, ARampKeepsItsBlackItsWhiteAndItsHighlights) {
  const Shown ramp = show(kSteps, 4, ramp_to(1000));
  const auto code_of = [&](double nits) { return ramp.codes(step_of(nits, 1000))[0]; };
  EXPECT_LT(code_of(0), 0.5);
  EXPECT_NEAR(code_of(203), 195, 20);
  EXPECT_GT(code_of(1000) - code_of(400), 20);
  EXPECT_LT(code_of(750), 250);
  EXPECT_GT(code_of(1000), 250);
}

TEST_P(ToneChart, MetadataPlaysNoPartButAGivenPeakRules) {
  const Shown plain = show(kSteps, 4, ramp_to(1000));
  for (const char* tags : {"peak=200", "peak=4000"})
    EXPECT_TRUE(same_pixels(show(kSteps, 4, ramp_to(1000), tags).picture, plain.picture));
  const Shown ruled = show(kSteps, 4, ramp_to(1000), "", "peak=500");
  EXPECT_NEAR(ruled.codes(step_of(510, 1000))[0], 255, 0.01);
  EXPECT_LT(ruled.codes(step_of(350, 1000))[0], 252);
}

TEST_P(ToneChart, ADarkSceneIsNotDimmed) {
  const Shown ramp = show(kSteps, 4, ramp_to(100), "peak=4000");
  for (const double nits : {1.0, 10.0, 50.0, 100.0})
    EXPECT_NEAR(ramp.codes(step_of(nits, 100))[0], 255 * std::pow(nits / kWhiteNits, 1 / 2.4),
                nits < 100 ? 0.5 : 6);
}

TEST_P(ToneChart, BlackBarsChangeLittle) {
  const Chart scene = ramp_to(2000);
  const Shown whole = show(kSteps, 8, scene);
  const Shown boxed =
      show(kSteps, 8, [&](int x, int y) { return y < 1 || y > 6 ? grey(0) : scene(x, y); });
  for (int x = 0; x < kSteps; ++x) ASSERT_NEAR(boxed.codes(x, 4)[0], whole.codes(x, 4)[0], 0.1);
}

TEST_P(ToneChart, ASmallLampMovesTheRestByAtMostTwoCodes) {
  constexpr int kHeight = 270;
  constexpr int kLampSide = 24;
  for (const double top : {30.0, 150.0, 300.0, 1000.0, 4000.0}) {
    const Chart scene = ramp_to(top);
    const Shown off = show(kSteps, kHeight, scene);
    const Shown on = show(kSteps, kHeight, [&](int x, int y) {
      return x / kLampSide == 9 && y / kLampSide == 3 ? grey(10000) : scene(x, y);
    });
    for (int x = 0; x < kSteps; ++x)
      ASSERT_NEAR(on.codes(x)[0], off.codes(x)[0], 2) << top << " nits, at " << x;
  }
}

TEST_P(ToneChart, AFadeNeverJumps) {
  double before = 0;
  for (int step = 0; step < 400; ++step) {
    const double code =
        show(8, 8, [&](int, int) { return grey(20 * std::exp2(step / 50.0)); }).codes(0)[0];
    if (step != 0) {
      ASSERT_NEAR(code, before, 1.5) << step;
    }
    before = code;
  }
}

TEST_P(ToneChart, ALampsCoreIsLighterAndKeepsItsHue) {
  constexpr int kRadius = 80;
  constexpr int kRing = kRadius + 35;  // at 400 nits
  for (const Triple& colour :
       {Triple{1, 0, 0}, {1, 0.25, 0.02}, {0, 1, 0}, {0, 0.6, 1}, {0, 0, 1}, {1, 0, 1}}) {
    const Chart lamp = [&](int x, int y) {
      return scaled(from_bt709(colour),
                    1000 * std::exp(-std::pow(std::hypot(x - kRadius, y - kRadius) / 26, 2) / 2));
    };
    for (const std::string curve : {"auto", "bt2390", "hable", "mobius", "reinhard", "clip"}) {
      SCOPED_TRACE(testing::Message() << curve << ' ' << testing::PrintToString(colour));
      const Shown shown = show(2 * kRadius, 2 * kRadius, lamp, "", "tonemap=" + curve);
      EXPECT_GT(shown.oklab(kRadius, kRadius)[0] - shown.oklab(kRing, kRadius)[0], 0.03);
      for (int x = kRadius; x <= kRing; ++x)
        ASSERT_LT(degrees_between(shown.oklab(x, kRadius), oklab_of(colour)), 11) << x;
    }
  }
}

TEST_P(ToneChart, ColoursWithinTheGamutKeepTheirHues) {
  constexpr int kColours = 500;
  Random random(1);
  std::vector<Triple> colours(kColours);
  for (Triple& colour : colours) {
    colour = {1, random.fraction(), 0.02 + 0.4 * random.fraction()};
    std::ranges::rotate(colour, colour.begin() + random.between(0, 2));
  }
  const Shown shown =
      show(kColours, 1, [&](int x, int) { return scaled(from_bt709(colours[x]), 250); });
  for (int x = 0; x < kColours; ++x)
    ASSERT_LT(degrees_between(shown.oklab(x), oklab_of(colours[x])), 1) << x;
}

TEST_P(ToneChart, WideColoursStayVividAndKeepTheirSteps) {
  constexpr int kCount = 16;
  for (const size_t primary : {0, 1}) {
    Triple pure{};
    pure[primary] = 100;
    const Triple edge = from_bt709(pure);
    const Shown shown = show(kCount, 1, [&](int x, int) {
      Triple colour{};
      for (size_t i = 0; i < 3; ++i) colour[i] = std::lerp(edge[i], pure[i], x / (kCount - 1.0));
      return colour;
    });
    EXPECT_LE(shown.codes(kCount - 1)[2], 25);
    for (int x = 1; x < kCount; ++x) EXPECT_LT(shown.codes(x)[2], shown.codes(x - 1)[2]);
  }
}

}  // namespace
}  // namespace gpuscale::test
