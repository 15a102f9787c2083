// The fp16 error bound. The tensor kernel's two products are done here with the compiler's own
// fp16, on the pictures that are worst for each output.
#include "cuda/tensor/precision.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "planning/planner.hpp"
#include "support/patterns.hpp"

namespace gpuscale::test {
namespace {

using gs::cuda::Precision;

double to_half(double value) { return static_cast<double>(static_cast<_Float16>(value)); }

// The weights of one output.
struct Taps {
  Taps(const gs::Axis& axis, const gs::cuda::HalfAxis& rounded, int output, bool is_split) {
    size_t index = static_cast<size_t>(output) * axis.taps;
    for (const float weight : axis.weights_of(output)) {
      const double high = rounded.weights[index++];
      EXPECT_EQ(high, to_half(high));
      exact.push_back(weight);
      used.push_back(is_split ? high + to_half(weight - high) : high);
    }
  }

  std::vector<double> exact;
  std::vector<double> used;
};

// `code_at(column, row)` gives the source's samples less their middle code.
template <class CodeAt>
double error_of(const Taps& x, const Taps& y, Precision precision, CodeAt code_at) {
  double error = 0;
  for (size_t row = 0; row < y.exact.size(); ++row) {
    double exact = 0;
    double along = 0;
    for (size_t column = 0; column < x.exact.size(); ++column) {
      const double code = code_at(column, row);
      exact += x.exact[column] * code;
      along += x.used[column] * code;
    }
    const double high = to_half(along);
    const double kept = precision == Precision::kSplit ? high + to_half(along - high) : high;
    error += y.used[row] * kept - y.exact[row] * exact;
  }
  return std::abs(error);
}

struct GrayStage {
  explicit GrayStage(const Job& job)
      : stage(gs::make_plan(recipe_of(job)).last_stage()),
        centre(1 << (job.source.format->depth - 1)) {}

  std::optional<Precision> chosen() const { return precision_for(stage, rounded); }

  // In codes, over some outputs.
  double worst_error(Precision precision, Random& random) const {
    const gs::Read& read = stage.passes[0].reads[0];
    const auto pick = [&](int axis, Precision splits_from) {
      return Taps(stage.axes[axis], rounded[axis], random.between(0, stage.axes[axis].length() - 1),
                  precision >= splits_from);
    };
    double worst = 0;
    for (int turn = 0; turn < 40; ++turn) {
      const Taps x = pick(read.x_axis, Precision::kSplitWeights);
      const Taps y = pick(read.y_axis, Precision::kSplitDown);
      const auto extreme = [&](bool is_high) { return is_high ? centre - 1 : -centre; };
      const auto with_the_errors = [&](size_t column, size_t row) {
        return extreme(x.used[column] * y.used[row] > x.exact[column] * y.exact[row]);
      };
      // The largest results of the first product are rounded the most.
      const auto with_the_weights = [&](size_t column, size_t row) {
        const int code = extreme(x.exact[column] * y.exact[row] > 0);
        return code - (code > 0 ? 1 : -1) * random.between(0, 3);
      };
      worst = std::max({worst, error_of(x, y, precision, with_the_errors),
                        error_of(x, y, precision, with_the_weights)});
    }
    return worst;
  }

  gs::ResampleStage stage;
  int centre;
  std::vector<gs::cuda::HalfAxis> rounded = gs::cuda::round_axes(stage, kT4.properties);
};

TEST(HalfPrecision, TheChosenOneKeepsTheBoundWherePlainFp16WouldNot) {
  int beyond_plain = 0;
  for (int seed = 1; seed <= 300; ++seed) {
    Random random(seed);
    const bool is_deep = seed % 2 == 0;
    const Resize resize{random.between(20, 400), random.between(20, 400), random.between(50, 300),
                        random.between(50, 300)};
    const Job job = resize.job(is_deep ? "gray10" : "gray", random.pick(named_kernels()));
    const GrayStage gray(job);
    const std::optional<Precision> chosen = gray.chosen();
    ASSERT_TRUE(chosen) << job;

    // Rounding the result takes half a code of the promise.
    const double allowed = is_deep ? 0.5 : 0.25;
    EXPECT_LE(gray.worst_error(chosen.value_or(Precision::kHalf), random), allowed) << job;
    beyond_plain += gray.worst_error(Precision::kHalf, random) > allowed ? 1 : 0;
  }
  EXPECT_GT(beyond_plain, 10) << "these pictures would not show a precision that is too low";
}

TEST(HalfPrecision, TheBoundAllowsForAddingUpParts) {
  int only_whole = 0;
  for (int ratio = 2; ratio <= 40; ++ratio) {
    const GrayStage gray(Resize{32 * ratio, 32 * ratio, 32, 32}.convert("gray", "grayf32"));
    const gs::cuda::RoundedStage work{gray.stage, gray.rounded};
    const bool whole = keeps_bound_as_stored(work, 2, 1);
    const bool in_parts = keeps_bound_as_stored(work, 2, 8);
    EXPECT_TRUE(whole || !in_parts) << ratio;
    only_whole += whole && !in_parts ? 1 : 0;
  }
  EXPECT_GT(only_whole, 0);
}

TEST(HalfPrecision, IsNoHigherThanTheJobNeeds) {
  constexpr Resize kResize{192, 108, 128, 72};
  EXPECT_EQ(GrayStage(kResize.job("gray", Kernel::named("bilinear"))).chosen(), Precision::kHalf);
  EXPECT_LE(GrayStage(kResize.job("gray")).chosen(), Precision::kSplitDown);
  EXPECT_EQ(GrayStage(kResize.job("gray10")).chosen(), Precision::kSplitWeights);
  EXPECT_EQ(GrayStage(kResize.convert("gray", "grayf32")).chosen(), Precision::kSplit);
  EXPECT_EQ(GrayStage(kResize.job("gray12")).chosen(), std::nullopt);
}

}  // namespace
}  // namespace gpuscale::test
