// Anti-ringing limits the overshoot at edges.
#include <algorithm>

#include "core/harness/paths.hpp"
#include "support/patterns.hpp"

namespace gpuscale::test {
namespace {

TEST_P(EveryPath, AntiRingingTakesItsShareOfTheOvershoot) {
  for (const int side : {40, 150}) {
    const Job job = Resize{60, 60, side, side}.job("gray");
    const Picture edge =
        draw(job.source, [](size_t, int x, int y) { return x < 31 && y < 31 ? 60 : 180; });
    const double overshoot = std::ranges::max(exact_result(job, edge).channels[0].samples) - 180;
    ASSERT_GT(overshoot, 4);
    with_result(job.with("antiring=0.5"), edge, [&](const Picture& output) {
      EXPECT_NEAR(std::ranges::max(output.channels[0].samples), 180 + overshoot / 2, 0.75);
    });
    with_result(job.with("antiring=1"), edge, [](const Picture& output) {
      EXPECT_EQ(std::ranges::min(output.channels[0].samples), 60);
      EXPECT_EQ(std::ranges::max(output.channels[0].samples), 180);
    });
  }
}

TEST_P(EveryPath, AntiRingingIsRight) {
  // At 3 times, and in a direction that is copied, samples lie right on the box's edge.
  constexpr Resize kResizes[] = {
      {53, 37, 131, 79}, {90, 61, 67, 41}, {20, 60, 60, 20}, {40, 33, 40, 70}};
  for (const Resize& resize : kResizes) {
    for (const Job& job :
         {resize.job("nv12"), resize.job("gray16", Kernel::sinc(4)), resize.job("rgba"),
          resize.convert("p010", "rgb48"), resize.job("rgb24").with("linear=1")}) {
      expect_right(job.with("antiring=1"));
      expect_right(job.with("antiring=0.3"));
    }
  }
}

TEST_P(EveryPath, AntiRingingIsRightInAThumbnail) {
  for (const Resize& resize : {Resize{700, 530, 22, 17}, {300, 410, 75, 38}}) {
    for (const Job& job : {resize.job("nv12"), resize.job("rgba"), resize.job("gbrpf32"),
                           resize.job("gray16").with("interlaced=1")})
      expect_right(job.with("antiring=1"));
  }
}

}  // namespace
}  // namespace gpuscale::test
