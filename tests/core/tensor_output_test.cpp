// Outputs for neural networks: three kinds of float, with a scale and an offset for each channel.
#include <cmath>

#include "core/harness/devices.hpp"
#include "core/harness/paths.hpp"
#include "core/harness/refusal.hpp"
#include "support/compare.hpp"
#include "support/patterns.hpp"
#include "support/reference.hpp"

namespace gpuscale::test {
namespace {

struct FloatKind {
  const char* suffix;
  int fraction_bits;
  int least_exponent;  // of a normal value

  bool is_short() const { return fraction_bits < 23; }

  double value_of(int bits) const {
    const int exponent = (bits & 0x7FFF) >> fraction_bits;
    const int significand = bits % (1 << fraction_bits) + (exponent > 0 ? 1 << fraction_bits : 0);
    return std::ldexp(bits < 0x8000 ? significand : -significand,
                      std::max(exponent - 1, 0) + least_exponent - fraction_bits);
  }

  double spacing_at(double value) const {
    return std::ldexp(1, std::max(std::ilogb(value), least_exponent) - fraction_bits);
  }
};
constexpr FloatKind kHalf{"f16", 10, -14};
constexpr FloatKind kBfloat{"bf16", 7, -126};
constexpr FloatKind kFloat{"f32", 23, -126};

struct TensorLayout {
  const char* stem;
  const char* as_words;  // an integer format with the same bytes as the short floats
};
constexpr TensorLayout kLayouts[] = {{"gbrp", "gbrp16"},
                                     {"rgb", "rgb48"},
                                     {"gray", "gray16"},
                                     {"rgba", "rgba64"},
                                     {"gbrap", "gbrap16"}};

struct Normalisation {
  const char* options;
  std::array<double, 4> scale;
  std::array<double, 4> offset;
};
constexpr Normalisation kNone{"", {1, 1, 1, 1}, {}};
constexpr Normalisation kImageNet{
    "channel_scale=4.367,4.464,4.444 channel_offset=-2.118,-2.036,-1.804",
    {4.367, 4.464, 4.444, 1},
    {-2.118, -2.036, -1.804, 0}};
constexpr Normalisation kCodes{
    "channel_scale=255,255,-255,2 channel_offset=0.5", {255, 255, -255, 2}, {0.5, 0.5, 0.5, 0}};

// One job, whose output is described as float32 for the reference.
struct TensorCase {
  TensorCase(const Job& its_job, const TensorLayout& layout, const FloatKind& its_kind,
             const Normalisation& its_normalisation, const Placement& placement)
      : job(its_job.with(its_normalisation.options)),
        kind(its_kind),
        normalisation(its_normalisation),
        format(std::string(layout.stem) + kind.suffix),
        source(picture, placement.memory),
        output(kind.is_short() ? Description(layout.as_words, job.output.width, job.output.height)
                               : job.output,
               placement.memory, placement.layout) {
    output_image.format = format.c_str();
  }

  testing::AssertionResult has_right_output() const {
    const Picture actual = output.read();
    const ExpectedPicture expected = reference_run(picture, job.output, job.kernel, job.settings);
    for (size_t channel = 0; channel < actual.channels.size(); ++channel) {
      const double scale = normalisation.scale[channel];
      const double offset = normalisation.offset[channel];
      for (size_t index = 0; index < actual.channels[channel].samples.size(); ++index) {
        const float sample = actual.channels[channel].samples[index];
        const double got = kind.is_short() ? kind.value_of(static_cast<int>(sample)) : sample;
        const auto [exact, below, above] = expected.channels[channel].samples[index];
        const double wanted = exact * scale + offset;
        const double bound =
            std::abs(scale) * (error_bound(*job.output.format) + std::max(below, above)) +
            kind.spacing_at(got) / 2;
        if (std::abs(got - wanted) <= bound) continue;
        return testing::AssertionFailure()
               << job << " as " << format << ": sample " << index << " of channel " << channel
               << " is " << got << " for " << wanted;
      }
    }
    return testing::AssertionSuccess();
  }

  Job job;
  FloatKind kind;
  Normalisation normalisation;
  std::string format;
  Picture picture = noise(job.source);
  FrameBuffer source;
  FrameBuffer output;
  gpuscale_image source_image = job.source.image();
  gpuscale_image output_image = job.output.image();
};

void for_each_case(gpuscale_memory memory, const std::function<void(const TensorCase&)>& check) {
  constexpr Resize kResize{61, 47, 37, 30};
  int turn = 0;
  for (const TensorLayout& layout : kLayouts) {
    const std::string to = std::string(layout.stem) + "f32";
    for (const Job& job :
         {kResize.convert("rgb24", to),
          kResize.convert("nv12", to).with("fit=pad pad_color=#727272"),
          kResize.convert("rgba", to).with("rotate=90"), kResize.convert("gray16", to),
          kResize.convert("p010 transfer=pq", to + " transfer=srgb primaries=bt709")}) {
      for (const FloatKind& kind : {kHalf, kBfloat, kFloat}) {
        for (const Normalisation& normalisation : {kNone, kImageNet, kCodes}) {
          check({job, layout, kind, normalisation, {memory, ++turn % 2 == 0 ? kTight : Layout{}}});
          if (testing::Test::HasFailure()) return;
        }
      }
    }
  }
}

TEST_P(EveryPath, TensorsAreRightInEveryFloat) {
  for_each_case(memory(), [&](const TensorCase& each) {
    with_plan(each.job, [&](const Plan&) {
      Options options = each.job.options();
      if (on_gpu()) options.set("path", GetParam() == GPUSCALE_PATH_TENSOR ? "tensor" : "general");
      Plan(device(), each.source_image, each.output_image, options)
          .run(each.source.frame(), each.output.frame());
      EXPECT_TRUE(each.has_right_output());
    });
  });
}

TEST_P(EveryBackend, TheTensorsOfABatchAreRightInEveryFloat) {
  for_each_case(memory(), [](const TensorCase& each) {
    const gpuscale_convert_job call = make_convert_job(each.source_image, each.source.frame(),
                                                       each.output_image, each.output.frame());
    device().convert_batch({&call, 1}, each.job.options());
    EXPECT_TRUE(each.has_right_output());
  });
}

TEST_P(EveryBackend, ShortFloatsRoundToTheNearestAndTiesToEven) {
  const std::tuple<const char*, float, int> cases[] = {
      {"grayf16", 1 + 0x1p-11F, 0x3C00},   {"grayf16", 1 + 0x3p-11F, 0x3C02},
      {"grayf16", 1 + 0x1.1p-11F, 0x3C01}, {"grayf16", -0x1p-24F, 0x8001},
      {"grayf16", 0x3p-25F, 0x0002},       {"grayf16", 65519.F, 0x7BFF},
      {"grayf16", 65520.F, 0x7C00},        {"graybf16", 1 + 0x1p-8F, 0x3F80},
      {"graybf16", 1 + 0x3p-8F, 0x3F82},   {"graybf16", -1 - 0x1.1p-8F, 0xBF81}};
  for (const auto& [format, value, bits] : cases) {
    const Picture picture = flat({"grayf32", 9, 2}, std::vector<double>{value});
    const FrameBuffer source(picture, memory());
    const FrameBuffer output(Description("gray16", 9, 2), memory());
    device().convert(picture.description.image(), source.frame(), make_image(format, 9, 2),
                     output.frame());
    EXPECT_TRUE(same_pixels(output.read(), flat({"gray16", 9, 2}, bits))) << format << ' ' << value;
  }
}

TEST(TensorOutput, IsDescribedAndCannotBeRead) {
  EXPECT_EQ(describe_format("gbrpf16").sample, GPUSCALE_SAMPLE_FLOAT);
  EXPECT_EQ(describe_format("rgbbf16").sample, GPUSCALE_SAMPLE_BFLOAT);
  EXPECT_EQ(describe_format("rgbbf16").depth, 16);
  const gpuscale_image half = make_image("rgbf16", 8, 8);
  EXPECT_TRUE(throws(
      GPUSCALE_ERROR_UNSUPPORTED, [&] { const Plan plan(shared_cpu(), half, half); }, "rgbf16"));
}

TEST(TensorOutput, IntegersAreNotNormalised) {
  const Job job = Resize{8, 8, 4, 4}.job("rgb24").with("channel_scale=2");
  EXPECT_TRUE(throws(
      GPUSCALE_ERROR_INVALID_ARGUMENT, [&] { job.plan_on(shared_cpu()); }, "float output"));
}

}  // namespace
}  // namespace gpuscale::test
