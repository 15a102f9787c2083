// zimg as an outside check, of the reference and of every path.
#include "support/zimg.hpp"
#include "core/harness/paths.hpp"
#include "support/compare.hpp"
#include "support/patterns.hpp"
#include "support/reference.hpp"

namespace gpuscale::test {
namespace {

TEST(Reference, ScalesAsZimgDoes) {
  constexpr double kSinglePrecisionError = 0.001;
  // No position of these falls on a tie, which zimg's rounding breaks either way.
  constexpr Resize kResizes[] = {{126, 94, 50, 38}, {62, 46, 148, 112}, {6, 2, 16, 8}};
  for (const Kernel& kernel : named_kernels()) {
    if (!ZimgScaler::has(kernel)) continue;
    for (const Resize& resize : kResizes) {
      for (const gpuscale_chroma_loc siting : kAllSitings) {
        Job job = resize.job("yuv420p", kernel);
        job.source.chroma_loc = job.output.chroma_loc = siting;
        const Picture source = noise(job.source);
        ASSERT_TRUE(no_mismatch(find_mismatch(reference_scale(source, job.output, kernel),
                                              zimg_scale(source, job.output, kernel),
                                              kSinglePrecisionError)))
            << job;
      }
    }
  }
}

TEST(Reference, ZimgsFastestModeDoesTheSameJob) {
  for (const char* format : {"nv12", "p010"}) {
    // A kernel without overshoot, which the integer path would clip.
    const Job job = Resize{64, 48, 128, 96}.job(format, Kernel::named("bilinear"));
    const Picture source = noise(job.source);
    ZimgScaler scaler(source, job.output, job.kernel, ZimgScaler::Mode::kFastest);
    scaler.run();
    const ExactPicture exact = reference_scale(source, job.output, job.kernel);
    EXPECT_TRUE(no_mismatch(find_mismatch(scaler.result(), exact, 1.1))) << job;
  }
}

TEST_P(EveryPath, ScalesAsZimgDoes) {
  constexpr Resize kResizes[] = {{128, 96, 50, 38}, {64, 48, 150, 110}};
  for (const Kernel& kernel : named_kernels()) {
    if (!ZimgScaler::has(kernel) || kernel.shape == Kernel::Shape::kNearest) continue;
    for (const char* format : {"nv12", "yuv422p10", "rgb24"}) {
      for (const Resize& resize : kResizes) {
        const Job job = resize.job(format, kernel);
        const Picture source = noise(job.source);
        with_result(job, source, [&](const Picture& output) {
          EXPECT_TRUE(no_mismatch(find_mismatch(output, zimg_scale(source, job.output, kernel),
                                                error_bound(*job.output.format))));
        });
      }
    }
  }
}

// Those that zimg does in the same order. It maps neither tones nor gamuts, so none needs that.
std::vector<Job> shared_conversions() {
  std::vector<Job> jobs;
  const auto add = [&](const Resize& resize, const std::string& from, const std::string& to) {
    const auto in_full = [](const std::string& side) {
      const size_t space = std::min(side.find(' '), side.size());
      return side.substr(0, space) + " range=full primaries=bt709 transfer=bt1886" +
             side.substr(space);
    };
    jobs.push_back(resize.convert(in_full(from), in_full(to)));
  };
  constexpr Resize kSame{32, 24, 32, 24};
  for (const std::string matrix : {"bt601", "bt709", "bt2020", "fcc", "smpte240m"}) {
    add({64, 48, 40, 30}, "nv12 range=limited matrix=" + matrix, "rgb24");
    add(kSame, "rgb24", "p010 matrix=" + matrix);
    add(kSame, "yuv444p10 matrix=bt470bg", "yuv444p range=limited matrix=" + matrix);
  }
  add(kSame, "yuv411p matrix=bt601", "gbrp10");
  add(kSame, "yuv440p matrix=bt601", "gbrp10");
  for (const TagName& primaries : tag_names("primaries")) {
    add(kSame, std::string("gbrp10 primaries=") + primaries.name, "gbrp10 primaries=bt2020");
  }
  for (const std::string transfer : {"srgb", "linear", "gamma22", "gamma28", "pq", "hlg"}) {
    add(kSame, "gbrp10", "gbrp10 primaries=bt2020 transfer=" + transfer);
    add(kSame, "gbrp10 primaries=bt2020 transfer=" + transfer,
        "gbrpf32 primaries=bt2020 transfer=linear");
  }
  return jobs;
}

ExactPicture zimg_result(const Job& job, const Picture& source) {
  return zimg_scale(source, job.output, job.kernel, ZimgScaler::Mode::kConverting);
}

// zimg works in single precision, and bends sRGB's constants so that its two parts meet.
double zimgs_own_error(const Job& job) { return 1e-4 * job.output.format->max_code(); }

TEST(Reference, ConvertsAsZimgDoes) {
  for (const Job& job : shared_conversions()) {
    const Picture source = mild_noise(job.source);
    EXPECT_TRUE(no_mismatch(
        find_mismatch(exact_result(job, source), zimg_result(job, source), zimgs_own_error(job))))
        << job;
  }
}

TEST_P(EveryPath, ConvertsAsZimgDoes) {
  for (const Job& job : shared_conversions()) {
    const Picture source = mild_noise(job.source);
    with_result(job, source, [&](const Picture& output) {
      EXPECT_TRUE(
          no_mismatch(find_mismatch(output, zimg_result(job, source),
                                    error_bound(*job.output.format) + zimgs_own_error(job))));
    });
  }
}

}  // namespace
}  // namespace gpuscale::test
