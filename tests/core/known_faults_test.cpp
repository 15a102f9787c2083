// Faults that users of other GPU scalers have reported.
#include "core/harness/paths.hpp"
#include "support/patterns.hpp"

namespace gpuscale::test {
namespace {

// Chroma that is never written, or that is read from beyond the row, shows as green.
TEST_P(EveryPath, NoGreenLineAtAnyWidth) {
  for (int width = 2; width <= 130; ++width) {
    for (const char* format : {"nv12", "yuv420p", "p010"}) {
      expect_right(Resize{width, 10, 2 * width, 19}.job(format));
      expect_right(Resize{width * 3 / 2, 13, width, 9}.job(format));
    }
  }
}

TEST_P(EveryPath, HiddenRowsOfADecoderSurfaceDoNotLeak) {
  constexpr int kDark = 16;
  const Description surface("nv12", 320, 1088);
  const Picture decoded = draw(surface, [](size_t channel, int, int y) {
    return y < (channel == 0 ? 1080 : 540) ? kDark : 255;
  });
  const FrameBuffer source(decoded, memory());
  for (const int height : {360, 720, 1080, 2160}) {
    const Job job = Resize{320, 1080, 200, height}.job("nv12");
    with_plan(job, [&](const Plan& plan) {
      const FrameBuffer output(job.output, memory());
      plan.run(source.frame(), output.frame());
      EXPECT_TRUE(same_pixels(output.read(), flat(job.output, kDark)));
    });
  }
}

// A kernel that does not widen turns them into black, white or moire.
TEST_P(EveryPath, OnePixelStripesShrinkToFlatGrey) {
  const auto grey = [](size_t, int, int) { return 127; };
  for (const int side : {120, 97, 80, 60, 31}) {
    const Job job = Resize{240, 240, side, side}.job("gray");
    with_plan(job, [&](const Plan& plan) {
      for (const auto& [across, down] : {std::pair{1, 0}, {0, 1}, {1, 1}}) {
        const Picture stripes = draw(job.source, [dx = across, dy = down](size_t, int x, int y) {
          return (x * dx + y * dy) % 2 * 254;
        });
        EXPECT_TRUE(interior_is(scale(plan, stripes, job.output), grey, 0));
      }
    });
  }
}

TEST_P(EveryPath, RatiosBeyondFourAreRight) {
  for (const char* format : {"nv12", "p010", "rgb48"}) {
    for (const int side : {80, 79, 64, 40, 33, 17, 8, 3, 2, 1}) {
      expect_right(Resize{320, 200, side, side * 5 / 8 + 1}.job(format));
      expect_right(Resize{side, side, 320, 200}.job(format));
    }
    expect_right(Resize{GPUSCALE_MAX_SIDE, 2, 3, 2}.job(format));
    expect_right(Resize{2, GPUSCALE_MAX_SIDE, 2, 3}.job(format));
  }
}

// The phase creeps through every value along the picture, so one bad coefficient makes a band.
TEST_P(EveryPath, NoBandsAtRatiosCloseToTwo) {
  for (const char* format : {"nv12", "p010"}) {
    for (const int near_double : {1916, 1918, 1919, 1921, 1922, 1924}) {
      expect_right(Resize{960, 8, near_double, 16}.job(format));
      expect_right(Resize{near_double, 16, 960, 8}.job(format));
      expect_right(Resize{8, 960, 16, near_double}.job(format));
      expect_right(Resize{16, near_double, 8, 960}.job(format));
    }
  }
}

// Luma and chroma hold the same slope, so each output sample tells where it was taken from. This
// needs no reference: a B-spline keeps a slope, to within a small part of a code.
TEST_P(EveryPath, ChromaStaysOnLuma) {
  struct Siting {
    gpuscale_chroma_loc tag;
    double x;  // of the first chroma sample, on the luma grid
    double y;
  };
  constexpr Siting kSitings[] = {
      {GPUSCALE_CHROMA_LOC_LEFT, 0.5, 1},          {GPUSCALE_CHROMA_LOC_CENTER, 1, 1},
      {GPUSCALE_CHROMA_LOC_TOP_LEFT, 0.5, 0.5},    {GPUSCALE_CHROMA_LOC_TOP, 1, 0.5},
      {GPUSCALE_CHROMA_LOC_BOTTOM_LEFT, 0.5, 1.5}, {GPUSCALE_CHROMA_LOC_BOTTOM, 1, 1.5}};
  constexpr Resize kResizes[] = {{60, 60, 180, 120}, {61, 59, 151, 133}, {63, 63, 37, 39}};
  for (const Siting& siting : kSitings) {
    const auto slope = [&](size_t channel, int x, int y, double step_x, double step_y) {
      const double luma_x = channel == 0 ? x + 0.5 : 2 * x + siting.x;
      const double luma_y = channel == 0 ? y + 0.5 : 2 * y + siting.y;
      return 8 * (luma_x * step_x + luma_y * step_y);
    };
    for (const Resize& resize : kResizes) {
      Job job = resize.job("p010", Kernel::named("bspline"));
      job.source.chroma_loc = job.output.chroma_loc = siting.tag;
      const Picture source = draw(
          job.source, [&](size_t channel, int x, int y) { return slope(channel, x, y, 1, 1); });
      const auto expected = [&](size_t channel, int x, int y) {
        return slope(channel, x, y, 1.0 * job.source.width / job.output.width,
                     1.0 * job.source.height / job.output.height);
      };
      with_plan(job, [&](const Plan& plan) {
        EXPECT_TRUE(interior_is(scale(plan, source, job.output), expected, 1));
      });
    }
  }
}

}  // namespace
}  // namespace gpuscale::test
