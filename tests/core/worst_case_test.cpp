// Pictures that make the most of rounded weights and rounded sums.
#include <cmath>

#include "core/harness/paths.hpp"
#include "support/patterns.hpp"
#include "support/weights.hpp"

namespace gpuscale::test {
namespace {

constexpr const char* kFormats[] = {"nv12", "p010", "yuv420p16"};

// Ratios with no short period, from 3 times up to 4 times down, so that many phases are met.
Resize random_resize(Random& random) {
  const int width = random.between(60, 110);
  const int height = random.between(60, 110);
  return {random.between(width / 3, 4 * width), random.between(height / 3, 4 * height), width,
          height};
}

TEST_P(EveryPath, BlackAndWhiteNoiseIsRight) {
  Random random(1);
  for (const Kernel& kernel : named_kernels()) {
    for (const char* format : kFormats) {
      for (int seed = 1; seed <= 4; ++seed) {
        const Job job = random_resize(random).job(format, kernel);
        expect_right(job, binary_noise(job.source, seed));
      }
    }
  }
}

// What a pattern follows along one axis. Following the weights on both gives the largest sums, but
// the clamp hides their error; with a random axis, large sums of one pass cancel in the other.
enum class Follow { kWeights, kHalfPrecisionError, kChance };

double half_precision_error(double weight) {
  int exponent = 0;
  const double significand = std::ldexp(std::frexp(weight, &exponent), 11);
  return std::round(significand) - significand;
}

// Whether each source sample is high, to suit output samples whose taps do not overlap.
std::vector<bool> matched_signs(const Axis& source, const Axis& output, const Kernel& kernel,
                                Follow follow, Random& random) {
  std::vector<bool> signs(source.length());
  int first_free = 0;
  for (const Taps& taps : axis_taps(source, output, kernel)) {
    if (taps.first < first_free) continue;
    const bool flipped = random.one_in(2);
    for (int k = taps.first; k <= taps.last(); ++k) {
      const double weight = taps.weights[k - taps.first];
      const double guide = follow == Follow::kWeights ? weight : half_precision_error(weight);
      signs[k] = follow == Follow::kChance ? random.one_in(2) : (guide > 0) != flipped;
    }
    first_free = taps.last() + 1;
  }
  return signs;
}

Picture matched_pattern(const Job& job, Follow across, Follow down, Random& random) {
  std::vector<std::vector<bool>> columns;
  std::vector<std::vector<bool>> rows;
  for (size_t channel = 0; channel < job.source.format->channels.size(); ++channel) {
    const auto signs = [&](auto axis, Follow follow) {
      return matched_signs(axis(job.source, channel), axis(job.output, channel), job.kernel, follow,
                           random);
    };
    columns.push_back(signs(horizontal_axis, across));
    rows.push_back(signs(vertical_axis, down));
  }
  return draw(job.source, [&](size_t channel, int x, int y) {
    return columns[channel][x] == rows[channel][y] ? job.source.format->max_code() : 0;
  });
}

TEST_P(EveryPath, PatternsMatchedToTheWeightsAreRight) {
  constexpr Follow kChoices[] = {Follow::kWeights, Follow::kHalfPrecisionError, Follow::kChance};
  const Kernel kernels[] = {Kernel::lanczos(3), Kernel::lanczos(4), Kernel::sinc(4),
                            Kernel::named("bilinear"), Kernel::bicubic(-1, 2)};
  Random random(2);
  for (const Kernel& kernel : kernels) {
    for (const char* format : kFormats) {
      for (const Follow across : kChoices) {
        for (const Follow down : kChoices) {
          SCOPED_TRACE(testing::Message() << "following " << static_cast<int>(across)
                                          << " across and " << static_cast<int>(down) << " down");
          for (const Resize& resize : {random_resize(random), Resize{71, 67, 173, 149}}) {
            const Job job = resize.job(format, kernel);
            expect_right(job, matched_pattern(job, across, down, random));
          }
        }
      }
    }
  }
}

}  // namespace
}  // namespace gpuscale::test
