// Jobs whose source the GPU takes a slab at a time: large ratios, linear light and alpha planes.
#include <cmath>
#include <span>

#include "core/harness/paths.hpp"
#include "core/harness/random_jobs.hpp"

namespace gpuscale::test {
namespace {

constexpr const char* kOpaqueFormats[] = {"nv12",    "yuv420p", "p010",    "yuv422p10",
                                          "yuv444p", "nv24",    "yuv410p", "gray",
                                          "rgb24",   "bgr0",    "gbrp10"};
constexpr const char* kAlphaFormats[] = {"yuva420p", "yuva422p10", "yuva444p",
                                         "gbrap",    "argb",       "rgba"};
constexpr const char* kFramings[] = {"",        "",          "flip=both",   "rotate=90",
                                     "fit=pad", "fit=cover", "interlaced=1"};

// From `least` to `most` times as large as the output.
Resize resize_by(Random& random, double least, double most) {
  const auto side = [&](int output) {
    return static_cast<int>(output * least * std::pow(most / least, random.fraction()));
  };
  const int longest = most > 8 ? 40 : 260;
  const int width = random.between(16, longest);
  const int height = random.between(20, longest);
  return {side(width), std::max(side(height), 20), width, height};
}

class Slabs : public EveryPath {
 protected:
  template <class MakeJob>
  void expect_seeded_jobs_right(MakeJob make_job) {
    for (int seed = 1; seed <= 60; ++seed) {
      SCOPED_TRACE(testing::Message() << "seed " << seed);
      Random random(seed);
      const Job job = make_job(random).with(random.pick(kFramings));
      const Placement from{memory(), random_layout(random)};
      expect_right(job, random.one_in(2) ? binary_noise(job.source, seed) : noise(job.source, seed),
                   from);
    }
  }
};

TEST_P(Slabs, LargeRatiosAreRight) {
  expect_seeded_jobs_right([](Random& random) {
    const auto& formats =
        random.one_in(4) ? std::span<const char* const>(kAlphaFormats) : kOpaqueFormats;
    const std::string from = random.pick(formats);
    const std::string to = random.one_in(2) ? from : random.pick(formats);
    return resize_by(random, 5, 40).convert(from, to + (random.one_in(5) ? " primaries=p3" : ""));
  });
}

TEST_P(Slabs, LinearLightIsRight) {
  expect_seeded_jobs_right([](Random& random) {
    constexpr const char* kTransfers[] = {"", "", " transfer=srgb", " transfer=pq",
                                          " transfer=hlg"};
    const std::string from = random.pick(kOpaqueFormats);
    const std::string to = random.one_in(2) ? from : random.pick(kOpaqueFormats);
    const Resize resize = resize_by(random, 0.25, random.one_in(4) ? 16 : 3);
    const std::string transfer = random.pick(kTransfers);
    return resize.convert(from + transfer, to + (random.one_in(4) ? " transfer=bt1886" : transfer))
        .with("linear=1");
  });
}

TEST_P(Slabs, AlphaPlanesAreRight) {
  expect_seeded_jobs_right([](Random& random) {
    const char* from = random.pick(kAlphaFormats);
    const char* to = random.one_in(2) ? from : random.pick(kAlphaFormats);
    return resize_by(random, 0.25, random.one_in(4) ? 16 : 3).convert(from, to);
  });
}

// From compute capability 9.0, the thread blocks of a cluster share each tile of these.
TEST_P(Slabs, ThumbnailsAreRightAndRepeat) {
  const Kernel bicubic = Kernel::named("bicubic");
  for (const Resize& resize : {Resize{1067, 601, 37, 21}, Resize{1280, 1400, 70, 100}}) {
    for (const Job& job : {resize.job("yuv444p"), resize.convert("rgba", "yuva420p"),
                           resize.job("yuva420p"), resize.convert("p010", "rgb24 primaries=p3"),
                           resize.job("nv12", bicubic).with("linear=1"),
                           resize.job("rgb24", bicubic).with("linear=1 flip=both")}) {
      const Picture source = noise(job.source);
      with_plan(job, [&](const Plan& plan) {
        const Picture first = scale(plan, source, job.output);
        EXPECT_TRUE(is_right(first, job, source));
        EXPECT_TRUE(same_pixels(scale(plan, source, job.output), first));
      });
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Every, Slabs, testing::Values(GPUSCALE_PATH_TENSOR),
                         [](const auto&) { return "tensor"; });

}  // namespace
}  // namespace gpuscale::test
