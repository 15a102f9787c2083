// What shows through where the output has no alpha.
#include "core/harness/paths.hpp"
#include "support/compare.hpp"
#include "support/patterns.hpp"

namespace gpuscale::test {
namespace {

TEST_P(EveryPath, TheBackgroundShowsThroughByTheAlpha) {
  constexpr std::array kBackground = {32.0, 128.0, 224.0};
  for (const char* format : {"rgba", "argb", "gbrap"}) {
    for (const Resize& resize : {Resize{40, 30, 40, 30}, Resize{150, 101, 67, 41}}) {
      const Job job = resize.convert(format, "rgb24").with("background=#2080e0");
      const Picture source = noise(job.source);
      const Picture mixed = draw(
          {"rgbf32", resize.source_width, resize.source_height}, [&](size_t channel, int x, int y) {
            const double alpha = source.channels[3].at(x, y) / 255.0;
            return std::lerp(kBackground[channel], source.channels[channel].at(x, y), alpha) / 255;
          });
      with_result(job, source, [&](const Picture& output) {
        EXPECT_TRUE(no_mismatch(
            find_mismatch(output, exact_result(resize.convert("rgbf32", "rgb24"), mixed), 0.75)));
      });
    }
  }
}

TEST_P(EveryPath, TheBackgroundIsTheSameColourInEveryFamily) {
  const auto expect = [&](const char* from, const char* to, const std::vector<double>& codes) {
    const Job job = Resize{40, 30, 28, 44}.convert(from, to).with("background=white");
    Picture source = noise(job.source);
    std::ranges::fill(source.channels.back().samples, 0);
    with_result(job, source, [&](const Picture& output) {
      EXPECT_TRUE(same_pixels(output, flat(job.output, codes)));
    });
  };
  expect("rgba", "yuv420p", {235, 128, 128});
  expect("yuva420p", "yuv420p", {235, 128, 128});
  expect("yuva444p", "rgb24", {255, 255, 255});
  expect("ya8", "gray", {255});
  expect("rgba64", "rgb48", {65535, 65535, 65535});
}

TEST_P(EveryPath, AnOutputWithAlphaGetsNoBackground) {
  const Job job = Resize{40, 30, 28, 44}.job("rgba").with("background=white");
  with_result(job, flat(job.source, {200, 30, 90, 40}), [&](const Picture& output) {
    EXPECT_TRUE(same_pixels(output, flat(job.output, {200, 30, 90, 40})));
  });
}

}  // namespace
}  // namespace gpuscale::test
