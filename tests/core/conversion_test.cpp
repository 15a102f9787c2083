// Formats, matrices, ranges and depths, against the reference.
#include "core/harness/paths.hpp"
#include "support/patterns.hpp"

namespace gpuscale::test {
namespace {

constexpr Resize kSame{21, 10, 21, 10};
constexpr Resize kResized{37, 22, 50, 17};

TEST_P(EveryPath, EveryFormatConvertsToEveryOther) {
  // Some ten thousand pairs, so the frames are small, and made once.
  constexpr Resize kResizes[] = {{9, 5, 9, 5}, {7, 9, 10, 9}};
  std::vector<FrameBuffer> outputs;
  std::vector<Picture> blanks;
  for (const Format& to : output_formats()) {
    for (const Resize& resize : kResizes) {
      blanks.push_back(noise({to.name, resize.output_width, resize.output_height}, 2));
      outputs.emplace_back(blanks.back().description, memory(), Layout{.guard_rows = 1});
    }
  }
  for (size_t from = 0; from < all_formats().size(); ++from) {
    for (size_t size = 0; size < 2; ++size) {
      const Resize& resize = kResizes[size];
      const Picture picture =
          noise({all_formats()[from].name, resize.source_width, resize.source_height});
      const FrameBuffer source(picture, memory());
      // Each pair gets one of the two sizes.
      for (size_t to = (from + size) % 2; to < output_formats().size(); to += 2) {
        const Picture& blank = blanks[2 * to + size];
        FrameBuffer& output = outputs[2 * to + size];
        const Job job{picture.description, blank.description};
        with_plan(job, [&](const Plan& plan) {
          output.write(blank);
          plan.run(source.frame(), output.frame());
          EXPECT_TRUE(is_right(output.read(), job, picture));
        });
      }
    }
  }
}

TEST_P(EveryPath, EveryMatrixAndRangeIsRight) {
  std::vector<std::string> tags;
  for (const std::string matrix : {"bt601", "bt709", "bt2020", "fcc", "smpte240m"}) {
    for (const char* range : {"limited", "full"}) {
      tags.push_back(" primaries=bt709 matrix=" + matrix + " range=" + range);
    }
  }
  for (const std::string& first : tags) {
    for (const Resize& resize : {kSame, kResized}) {
      expect_right(resize.convert("nv12" + first, "rgba"));
      expect_right(resize.convert("p016" + first, "rgb48"));
      expect_right(resize.convert("bgr0", "p010" + first));
      for (const std::string& second : tags) {
        expect_right(resize.convert("nv12" + first, "yuv420p" + second));
      }
    }
  }
  expect_right(kSame.convert("rgb24 range=limited", "gbrp10 range=full"));
  expect_right(kSame.convert("gray range=limited", "rgb24"));
  expect_right(kSame.convert("grayf32 range=limited", "gray10 range=limited"));
}

// A matrix multiplies the errors of all three channels, and extremes make the most of them.
TEST_P(EveryPath, BlackAndWhiteNoiseConvertsRight) {
  for (const Resize& resize : {Resize{71, 67, 173, 149}, Resize{240, 200, 131, 107}}) {
    for (const Job& job :
         {resize.convert("nv12 matrix=bt2020", "rgb24"),
          resize.convert("p010 matrix=bt2020", "gbrp10"), resize.convert("nv12", "p010 range=full"),
          resize.convert("rgb24", "p010")}) {
      expect_right(job, binary_noise(job.source));
    }
  }
}

TEST_P(EveryPath, EverySitingConvertsRight) {
  for (const char* format : {"nv12", "yuv422p", "yuv440p", "yuv410p"}) {
    for (const gpuscale_chroma_loc siting : kAllSitings) {
      for (Job job : {kSame.convert(format, "rgb24"), kSame.convert("rgb24", format)}) {
        (job.source.format->family == Family::kYuv ? job.source : job.output).chroma_loc = siting;
        expect_right(job);
      }
    }
  }
}

TEST_P(EveryPath, UntaggedMeansWhatTheManualSays) {
  const auto expect_taken_as = [&](const Description& untagged, const char* tags) {
    const Description output =
        describe("gbrp10 primaries=p3 transfer=gamma22", untagged.width, untagged.height);
    const Job tagged{untagged.with(tags), output};
    with_result(tagged, noise(tagged.source), [&](const Picture& expected) {
      with_result({untagged, output}, noise(untagged),
                  [&](const Picture& actual) { EXPECT_TRUE(same_pixels(actual, expected)); });
    });
  };
  expect_taken_as({"nv12", 1279, 2}, "matrix=bt601 range=limited primaries=bt709 transfer=bt1886");
  expect_taken_as({"nv12", 1280, 2}, "matrix=bt709");
  expect_taken_as({"nv12", 2, 576}, "matrix=bt601");
  expect_taken_as({"nv12", 2, 577}, "matrix=bt709");
  expect_taken_as({"yuvj420p", 1280, 2}, "matrix=bt601 range=full primaries=bt709 transfer=srgb");
  expect_taken_as({"rgb24", 8, 8}, "range=full primaries=bt709 transfer=srgb");
  expect_taken_as({"gray", 8, 8}, "range=full transfer=srgb");
  expect_taken_as(describe("p010 transfer=pq", 8, 8), "matrix=bt2020 primaries=bt2020 peak=1000");
  expect_taken_as(describe("p010 transfer=hlg", 8, 8), "matrix=bt2020 primaries=bt2020");
  expect_taken_as(describe("p010 matrix=bt2020", 8, 8), "primaries=bt2020");
  expect_taken_as(describe("p010 primaries=bt2020", 8, 8), "matrix=bt2020");
  expect_taken_as(describe("nv12 matrix=2 primaries=2 transfer=2", 8, 8),
                  "matrix=bt601 primaries=bt709 transfer=bt1886");
}

TEST_P(EveryPath, OptionsOverrideTheInputsTags) {
  const Job job =
      kResized.convert("p010 matrix=bt709 range=limited primaries=bt709 transfer=bt1886",
                       "gbrp10 primaries=bt709 transfer=bt1886");
  for (const char* option :
       {"in_matrix=bt601", "in_range=full", "in_primaries=p3", "in_transfer=hlg"}) {
    expect_right(job.with(option));
  }
  Job resited = job;
  resited.source.chroma_loc = GPUSCALE_CHROMA_LOC_BOTTOM;
  with_result(job.with("in_chroma_loc=bottom"), noise(job.source), [&](const Picture& output) {
    EXPECT_TRUE(is_right(output, resited, noise(resited.source)));
  });
}

TEST_P(EveryPath, FloatsAreNotClamped) {
  for (const char* to : {"gbrpf32", "rgbaf32", "grayf32", "p016"}) {
    const Job job = kResized.convert("rgbf32", to);
    Random random(1);
    expect_right(job,
                 draw(job.source, [&](size_t, int, int) { return 40 * random.fraction() - 20; }));
  }
}

TEST_P(EveryPath, AGreyStaysExactlyNeutral) {
  const auto expect_neutral = [&](const Job& job) {
    const Picture levels = noise(job.source);
    const bool from_yuv = job.source.format->family == Family::kYuv;
    const Picture greys = draw(job.source, [&](size_t channel, int x, int y) {
      return from_yuv && channel > 0 ? 1 << (job.source.format->depth - 1)
                                     : levels.channels[0].at(x, y);
    });
    with_result(job, greys, [&](const Picture& output) {
      const bool to_yuv = job.output.format->family == Family::kYuv;
      const Picture neutral = draw(job.output, [&](size_t channel, int x, int y) {
        return to_yuv && channel > 0 ? 1 << (job.output.format->depth - 1)
                                     : output.channels[0].at(x, y);
      });
      EXPECT_TRUE(same_pixels(output, neutral));
    });
  };
  for (const char* from : {"nv12", "yuvj444p", "p010 transfer=pq", "p016 transfer=hlg", "gray",
                           "rgb24", "gbrpf32 primaries=bt470m"}) {
    for (const char* to : {"nv12 matrix=bt709", "p016 range=full", "rgb24", "rgb48", "gbrpf32"}) {
      const Job job = Resize{96, 64, 70, 81}.convert(from, to).with("dither=blue");
      expect_neutral(job);
      expect_neutral(job.with("linear=1"));
      expect_neutral({job.source, job.output.with("primaries=smpte431 transfer=srgb"), job.kernel,
                      job.settings});
    }
  }
}

TEST_P(EveryPath, FullSizeConversionsAreRight) {
  expect_right(Resize{1920, 1080, 1920, 1080}.convert("nv12", "rgba"));
  expect_right(Resize{1920, 1080, 960, 540}.convert("nv12", "rgba"));
  expect_right(Resize{1920, 1080, 960, 540}.convert("p010", "nv12"));
  expect_right(Resize{3840, 128, 1920, 64}.convert(
      "p010 transfer=pq", "nv12 matrix=bt709 primaries=bt709 transfer=bt1886"));
}

}  // namespace
}  // namespace gpuscale::test
