// A flat area stays exactly flat: the error bound alone would let it wander by a code.
#include <algorithm>

#include "core/harness/paths.hpp"
#include "support/patterns.hpp"
#include "support/weights.hpp"

namespace gpuscale::test {
namespace {

// A grey picture of square patches, one for each code.
class Mosaic {
 public:
  Mosaic(const char* format, int patch_side)
      : format_(format),
        patch_side_(patch_side),
        patches_across_(1 << find_format(format).depth / 2) {}

  Job job(double factor_x, double factor_y, const Kernel& kernel) const {
    const int side = patch_side_ * patches_across_;
    return Resize{side, side, static_cast<int>(side * factor_x), static_cast<int>(side * factor_y)}
        .job(format_, kernel);
  }

  Picture picture(const Description& description) const {
    return draw(description,
                [&](size_t, int x, int y) { return code(x / patch_side_, y / patch_side_); });
  }

  // Looks at each output sample that draws on one patch only.
  testing::AssertionResult stayed_flat(const Job& job, const Picture& output) const {
    const std::vector<int> columns = sole_patches(job, horizontal_axis);
    const std::vector<int> rows = sole_patches(job, vertical_axis);
    std::vector<bool> seen(patches_across_ * patches_across_);
    for (int y = 0; y < job.output.height; ++y) {
      for (int x = 0; x < job.output.width; ++x) {
        if (columns[x] == kMixed || rows[y] == kMixed) continue;
        const int expected = code(columns[x], rows[y]);
        const int actual = output.channels[0].at(x, y);
        if (actual != expected) {
          return testing::AssertionFailure()
                 << "flat " << expected << " became " << actual << " at (" << x << ", " << y << ")";
        }
        seen[expected] = true;
      }
    }
    if (std::find(seen.begin(), seen.end(), false) == seen.end())
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the patches are too small to check every code";
  }

 private:
  static constexpr int kMixed = -1;

  int code(int column, int row) const { return row * patches_across_ + column; }

  std::vector<int> sole_patches(const Job& job, Axis (*axis)(const Description&, size_t)) const {
    std::vector<int> patches;
    for (const Taps& taps : axis_taps(axis(job.source, 0), axis(job.output, 0), job.kernel)) {
      const int patch = taps.first / patch_side_;
      patches.push_back(patch == taps.last() / patch_side_ ? patch : kMixed);
    }
    return patches;
  }

  const char* format_;
  int patch_side_;
  int patches_across_;
};

TEST_P(EveryPath, EveryCodeStaysFlat) {
  const auto expect_flat = [&](const Mosaic& mosaic, const Job& job) {
    with_plan(job, [&](const Plan& plan) {
      EXPECT_TRUE(mosaic.stayed_flat(job, scale(plan, mosaic.picture(job.source), job.output)));
    });
  };
  for (const char* format : {"gray", "gray10"}) {
    for (const Kernel& kernel : named_kernels()) {
      const Mosaic small(format, 16);
      expect_flat(small, small.job(1.73, 1.31, kernel));
      const Mosaic large(format, 32);
      expect_flat(large, large.job(0.37, 0.59, kernel));
    }
  }
  for (const char* format : {"gray12", "gray16"}) {
    const Mosaic mosaic(format, 10);
    expect_flat(mosaic, mosaic.job(1.13, 0.87, Kernel::lanczos(3)));
  }
}

std::vector<int> telling_codes(const Format& format) {
  const int max = format.max_code();
  return {0, 1, max / 3, max / 2 + 1, max - 1, max};
}

TEST_P(EveryPath, EveryFormatStaysFlat) {
  for (const Format& format : output_formats()) {
    const Job job = Resize{47, 29, 70, 13}.job(format.name);
    with_plan(job, [&](const Plan& plan) {
      for (const int code : telling_codes(format)) {
        ASSERT_TRUE(
            same_pixels(scale(plan, flat(job.source, code), job.output), flat(job.output, code)));
      }
    });
  }
}

// Sums of thousands of terms are where single precision drifts.
TEST_P(EveryPath, ExtremeRatiosStayFlat) {
  constexpr int kMax = GPUSCALE_MAX_SIDE;
  constexpr Resize kResizes[] = {{kMax, 1, 1, 1},  {1, kMax, 1, 1}, {kMax, 2, 7, 3},
                                 {700, 500, 1, 1}, {1, 1, kMax, 2}, {2, 3, 1, kMax}};
  const Placement tight{memory(), kTight};
  for (const char* format : {"nv12", "gray10", "gray16"}) {
    for (const char* kernel : {"lanczos3", "area"}) {
      for (const Resize& resize : kResizes) {
        const Job job = resize.job(format, Kernel::named(kernel));
        with_plan(job, [&](const Plan& plan) {
          for (const int code : telling_codes(*job.source.format)) {
            ASSERT_TRUE(same_pixels(scale(plan, flat(job.source, code), job.output, tight, tight),
                                    flat(job.output, code)));
          }
        });
      }
    }
  }
}

}  // namespace
}  // namespace gpuscale::test
