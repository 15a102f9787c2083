// An overlay, laid on a frame in place.
#include <algorithm>
#include <climits>

#include "core/harness/paths.hpp"
#include "core/harness/refusal.hpp"
#include "support/compare.hpp"
#include "support/patterns.hpp"

namespace gpuscale::test {
namespace {

Picture blended(const Device& device, gpuscale_memory memory, const Picture& under,
                const Picture& over, int left, int top, const Layout& layout = {}) {
  const FrameBuffer frame(under, memory, layout);
  const FrameBuffer overlay(over, memory, layout);
  device.blend(under.description.image(), frame.frame(), over.description.image(), overlay.frame(),
               left, top);
  return frame.read();
}

Description overlay_for(const Format& format, int width, int height) {
  const std::string depth = format.is_float()  ? "f32"
                            : format.depth > 8 ? std::to_string(format.depth)
                                               : "";
  return {(format.family == Family::kRgb ? "gbrap" : "yuva444p") + depth, width, height};
}

TEST_P(EveryBackend, AnOverlayOfOneColourIsMixedByItsAlphaInEveryFormat) {
  for (const Format& format : output_formats()) {
    if (format.has_alpha()) continue;
    SCOPED_TRACE(format.name);
    const Picture under = noise({format.name, 21, 13});
    const double unit = format.max_code();
    const Picture over =
        flat(overlay_for(format, 40, 30), {0.2 * unit, 0.5 * unit, 0.9 * unit, 0.3 * unit});
    const double cover = over.channels[3].at(0, 0) / unit;
    const Picture result = blended(device(), memory(), under, over, -7, -3, {.offset = 1});
    double worst = 0;
    for (size_t channel = 0; channel < format.colour_channels(); ++channel) {
      for (size_t index = 0; index < under.channels[channel].samples.size(); ++index) {
        const double exact = std::lerp<double, double, double>(
            under.channels[channel].samples[index], over.channels[channel].at(0, 0), cover);
        worst = std::max(worst, std::abs(result.channels[channel].samples[index] - exact));
      }
    }
    EXPECT_LE(worst, format.is_float() ? 1e-6 : 0.52);
  }
}

TEST_P(EveryBackend, EachPixelOfAnOverlayGoesToItsPlace) {
  const Picture under = noise({"rgba", 70, 41});
  const Picture over = noise({"gbrap", 45, 19}, 2);
  for (const auto& [left, top] :
       {std::pair{3, 5}, {-20, 30}, {60, -11}, {70, 0}, {INT_MAX, INT_MIN}}) {
    ExactPicture exact(under.description);
    for (size_t channel = 0; channel < 4; ++channel) {
      for (int y = 0; y < 41; ++y) {
        for (int x = 0; x < 70; ++x) {
          const int64_t column = int64_t{x} - left;
          const int64_t row = int64_t{y} - top;
          double& value = exact.channels[channel].at(x, y) = under.channels[channel].at(x, y);
          if (column < 0 || column >= 45 || row < 0 || row >= 19) continue;
          const double cover = over.channels[3].at(column, row) / 255.0;
          const double behind = under.channels[3].at(x, y) / 255.0 * (1 - cover);
          if (cover == 0) continue;
          value = channel == 3 ? 255 * (cover + behind)
                               : (cover * over.channels[channel].at(column, row) + behind * value) /
                                     (cover + behind);
        }
      }
    }
    EXPECT_TRUE(no_mismatch(
        find_mismatch(blended(device(), memory(), under, over, left, top, kTight), exact, 0.51)));
  }
}

TEST_P(EveryBackend, ChromaIsCoveredAccordingToItsSiting) {
  const Picture over = flat({"yuva444p16", 8, 16}, {940, 912, 112, 65535});
  for (const auto& [siting, covers] :
       {std::pair{GPUSCALE_CHROMA_LOC_LEFT, std::array{0.0, 0.75, 1.0, 1.0, 1.0, 0.25, 0.0}},
        {GPUSCALE_CHROMA_LOC_CENTER, {0.125, 0.875, 1.0, 1.0, 0.875, 0.125, 0.0}}}) {
    const Picture result =
        blended(device(), memory(), flat({"p016", 16, 8, siting}, {64, 512, 512}), over, 2, -4);
    for (int x = 0; x < std::ssize(covers); ++x)
      EXPECT_EQ(result.channels[1].at(x, 1), 512 + 400 * covers[x]) << siting << " at " << x;
    for (int x = 0; x < 16; ++x)
      EXPECT_EQ(result.channels[0].at(x, 3), x >= 2 && x < 10 ? 940 : 64);
  }
}

TEST_P(EveryBackend, AnOverlayThatDoesNotSuitIsRefused) {
  const auto blend = [&](const Description& under, const char* over) {
    return [=] { blended(device(), memory(), noise(under), noise({over, 4, 4}), 0, 0); };
  };
  EXPECT_TRUE(throws(GPUSCALE_ERROR_INVALID_ARGUMENT, blend({"p010", 8, 8}, "yuva444p"),
                     "must be yuva444p10"));
  EXPECT_TRUE(throws(GPUSCALE_ERROR_UNSUPPORTED, blend({"yuyv422", 8, 8}, "yuva444p"), "yuyv422"));
  EXPECT_TRUE(throws(GPUSCALE_ERROR_UNSUPPORTED,
                     blend(Description("rgba", 8, 8).with("premultiplied=1"), "gbrap"),
                     "premultiplied"));
}

}  // namespace
}  // namespace gpuscale::test
