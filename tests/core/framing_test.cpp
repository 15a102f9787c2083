// Crops, turns, flips and fits.
#include <algorithm>

#include "core/harness/paths.hpp"
#include "support/patterns.hpp"

namespace gpuscale::test {
namespace {

// One packed and one planar format for each size of sample, and subsampled chroma.
constexpr const char* kFormats[] = {"nv12", "p010",   "yuv420p16", "rgb24",
                                    "rgba", "rgba64", "gbrpf32"};

Picture turned_clockwise(const Picture& source) {
  return draw(source.description.resized(source.description.height, source.description.width),
              [&](size_t channel, int x, int y) {
                const Grid<float>& grid = source.channels[channel];
                return grid.at(y, grid.height - 1 - x);
              });
}

Picture flipped(const Picture& source, const std::string& flip) {
  const bool across = flip == "horizontal" || flip == "both";
  const bool down = flip == "vertical" || flip == "both";
  return draw(source.description, [&](size_t channel, int x, int y) {
    const Grid<float>& grid = source.channels[channel];
    return grid.at(across ? grid.width - 1 - x : x, down ? grid.height - 1 - y : y);
  });
}

TEST_P(EveryPath, TurnsAndFlipsOnlyMoveSamples) {
  for (const char* format : kFormats) {
    // Centred chroma is the one siting that every turn leaves in place.
    const Picture source = noise({format, 70, 38, GPUSCALE_CHROMA_LOC_CENTER});
    Picture turned = source;
    for (int angle = 0; angle < 360; angle += 90, turned = turned_clockwise(turned)) {
      for (const std::string flip : {"none", "horizontal", "vertical", "both"}) {
        const Job job{source.description, turned.description, Kernel::named("mitchell")};
        with_result(job.with("rotate=" + std::to_string(angle) + " flip=" + flip), source,
                    [&](const Picture& output) {
                      EXPECT_TRUE(same_pixels(output, flipped(turned, flip)));
                    });
      }
    }
  }
}

TEST_P(EveryPath, AWholeCropOnlyMovesSamples) {
  for (const char* format : kFormats) {
    const Job job = Resize{60, 40, 36, 20}.job(format, Kernel::named("mitchell"));
    const Picture source = noise(job.source);
    const Picture middle = draw(job.output, [&](size_t channel, int x, int y) {
      const int step = job.source.format->channels[channel].subsampling_x;
      return source.channels[channel].at(x + 12 / step, y + 10 / step);
    });
    for (const char* crop : {"crop=36x20+12+10", "crop=36x20"}) {
      with_result(job.with(crop), source,
                  [&](const Picture& output) { EXPECT_TRUE(same_pixels(output, middle)); });
    }
  }
}

TEST_P(EveryPath, ABorderThatIsCroppedOffDoesNotBleedIn) {
  for (const char* options : {"crop=40x20+8+12", "crop=38.25x18.5+9.5+12.25",
                              "crop=40x20+8+12 linear=1", "crop=40x20+8+12 interlaced=1"}) {
    for (const int side : {22, 90}) {
      const Job job = Resize{60, 40, side, side}.job("nv12").with(options);
      const Picture bordered = draw(job.source, [](size_t channel, int x, int y) {
        const int step = channel == 0 ? 1 : 2;
        return x * step >= 8 && x * step < 48 && y * step >= 12 && y * step < 32 ? 140 : 0;
      });
      with_result(job, bordered, [&](const Picture& output) {
        EXPECT_TRUE(same_pixels(output, flat(job.output, 140)));
      });
    }
  }
}

TEST_P(EveryPath, AlphaThatIsCroppedOffWeightsNothing) {
  const Job job = Resize{24, 24, 30, 30}.job("yuva420p").with("crop=12x12+6+6");
  const auto with_border_alpha = [&](int alpha) {
    const Picture inside = mild_noise(job.source);
    return draw(job.source, [&](size_t channel, int x, int y) {
      const bool is_border = std::min(x, y) < 6 || std::max(x, y) >= 18;
      return channel == 3 && is_border ? alpha : inside.channels[channel].at(x, y);
    });
  };
  with_plan(job, [&](const Plan& plan) {
    EXPECT_TRUE(same_pixels(scale(plan, with_border_alpha(255), job.output),
                            scale(plan, with_border_alpha(0), job.output)));
  });
}

TEST_P(EveryPath, EveryFramingIsRight) {
  for (const char* source : {"nv12", "yuv422p10 sar=4/3", "rgb48"}) {
    for (const char* framing :
         {"crop=33x21+5+3", "crop=30.5x20.25+0.75+7.5", "crop=1x1+3.25+4.75", "rotate=90",
          "flip=both", "crop=33x21+5+3 rotate=270 flip=vertical", "fit=pad",
          "fit=pad rotate=90 pad_color=#c0804080", "fit=cover", "fit=cover crop=21x33+7+2"}) {
      for (const char* output : {"yuv420p10", "bgra"}) {
        expect_right(Resize{61, 37, 47, 45}.convert(source, output).with(framing));
      }
    }
  }
}

// Whole MMA tiles of small pixels have stores of their own, which depend on the alignment.
TEST_P(EveryPath, TurnedAndPaddedPicturesAreRightAtEachAlignment) {
  for (const auto& [from, to] : {std::pair{"nv12", "nv12"},
                                 {"p010", "p010"},
                                 {"rgb24", "rgb24"},
                                 {"nv12", "yuv444p"},
                                 {"rgb24", "yuv420p10"}}) {
    for (const int bar : {0, 2, 4, 8}) {
      for (const std::string angle : {"0", "90"}) {
        const Resize resize{100, 100, 72 + 2 * bar, 72};
        expect_right(resize.convert(from, to).with("fit=pad rotate=" + angle));
      }
    }
  }
}

TEST_P(EveryPath, GreyBarsAreTheLumaOfThePadColour) {
  expect_right(Resize{40, 20, 32, 32}.job("gray").with("fit=pad pad_color=red"));
}

TEST_P(EveryPath, BarsAreExactlyThePadColour) {
  struct Bars {
    const char* output;
    const char* colour;
    std::vector<double> codes;
  };
  const Bars cases[] = {{"nv12", "black", {16, 128, 128}},
                        {"yuvj420p", "white", {255, 128, 128}},
                        {"nv12 matrix=bt709", "red", {63, 102, 240}},
                        {"p010 matrix=bt2020", "yellow", {888, 64, 548}},
                        {"p016", "white", {235 * 256, 32768, 32768}},
                        {"p010 transfer=pq", "white", {573, 512, 512}},
                        {"p010 transfer=hlg", "white", {721, 512, 512}},
                        {"yuva420p10", "transparent", {64, 512, 512, 0}},
                        {"gray", "gray", {128}},
                        {"rgb24", "green", {0, 128, 0}},
                        {"0bgr", "cyan", {0, 255, 255, 255}},
                        {"gbrp10", "blue", {0, 0, 1023}},
                        {"argb", "#12345678", {0x12, 0x34, 0x56, 0x78}},
                        {"rgba64", "#abcdef", {0xabab, 0xcdcd, 0xefef, 0xffff}},
                        {"gbrpf32", "magenta", {1, 0, 1}}};
  for (const Bars& bars : cases) {
    for (const bool is_wide : {true, false}) {
      const Job job = Resize{is_wide ? 40 : 20, is_wide ? 20 : 40, 64, 64}
                          .convert("p010", bars.output)
                          .with(std::string("fit=pad dither=blue pad_color=") + bars.colour);
      with_result(job, noise(job.source), [&](const Picture& output) {
        const Picture expected = draw(job.output, [&](size_t channel, int x, int y) {
          const int along = (is_wide ? y : x) * job.output.format->channels[channel].subsampling_x;
          return along < 16 || along >= 48 ? bars.codes[channel]
                                           : output.channels[channel].at(x, y);
        });
        EXPECT_TRUE(same_pixels(output, expected));
      });
    }
  }
}

}  // namespace
}  // namespace gpuscale::test
