// Options are given back parsed, and may be set from numbers.
#include <gtest/gtest.h>

#include <cmath>

#include "core/harness/job.hpp"
#include "core/harness/refusal.hpp"

namespace gpuscale::test {
namespace {

using Numbers = std::vector<double>;

Numbers numbers_of(const Options& options, const char* name) {
  const gpuscale_value value = options.value(name);
  return {value.numbers, value.numbers + value.count};
}

struct Parsed {
  const char* name;
  const char* text;
  Numbers numbers;
  const char* word = nullptr;
};

TEST(OptionValues, ComeBackParsedAndGoInAgain) {
  const Parsed cases[] = {{"size", "1280x-2", {1280, -2}},
                          {"factor", "1/3", {1.0 / 3}},
                          {"crop", "10.5x8", {10.5, 8}},
                          {"crop", "10x8+0.25+3", {10, 8, 0.25, 3}},
                          {"rotate", "-90", {270}},
                          {"flip", "v", {0, 1}, "vertical"},
                          {"pad_color", "#10203040", {16, 32, 48, 64}},
                          {"transfer", "smpte2084", {GPUSCALE_TRANSFER_PQ}, "pq"},
                          {"linear", "true", {1}},
                          {"interlaced", "auto", {}, "auto"},
                          {"format", "p010le", {}, "p010"},
                          {"kernel", "spline36", {}, "spline36"},
                          {"max_pixels", "4000000000", {4e9}},
                          {"channel_scale", "2", {2, 2, 2, 1}},
                          {"channel_offset", "-1,0.5,3", {-1, 0.5, 3, 0}}};
  for (const auto& [name, text, numbers, word] : cases) {
    SCOPED_TRACE(std::string(name) + "=" + text);
    const Options options{{name, text}};
    EXPECT_TRUE(options.has(name));
    EXPECT_EQ(numbers_of(options, name), numbers);
    EXPECT_STREQ(options.value(name).word, word);
    if (numbers.empty()) continue;
    EXPECT_EQ(numbers_of(Options().set_numbers(name, numbers), name), numbers);
  }
}

TEST(OptionValues, ThoseNotGivenAreTheDefaults) {
  const Options options;
  EXPECT_FALSE(options.has("fit"));
  EXPECT_STREQ(options.value("fit").word, "stretch");
  EXPECT_EQ(numbers_of(options, "pad_color"), (Numbers{0, 0, 0, 255}));
  EXPECT_EQ(numbers_of(options, "size"), Numbers{});
}

TEST(OptionValues, NumbersLoseNothing) {
  const Numbers crop{100.0 / 3, std::nextafter(7.0, 8.0), 1e-9, 1e-300};
  EXPECT_EQ(numbers_of(Options().set_numbers("crop", crop), "crop"), crop);
}

TEST(OptionValues, BadNumbersAreRefusedAndChangeNothing) {
  const std::pair<const char*, Numbers> cases[] = {{"size", {640, 480, 3}},
                                                   {"size", {64.5, 48}},
                                                   {"crop", {8, 8, 1}},
                                                   {"crop", {NAN, 8}},
                                                   {"rotate", {45}},
                                                   {"flip", {2, 0}},
                                                   {"pad_color", {0, 0, 256, 0}},
                                                   {"pad_color", {0.5, 0, 0, 0}},
                                                   {"kernel", {1}},
                                                   {"taps", {}},
                                                   {"matrix", {99}},
                                                   {"channel_scale", {1, 2}},
                                                   {"channel_scale", {INFINITY}},
                                                   {"channel_offset", {1, 2, 3, 4, 5}}};
  for (const auto& [name, numbers] : cases) {
    const Options options;
    EXPECT_TRUE(is_invalid(
        gpuscale_options_set_numbers(options.get(), name, numbers.data(), numbers.size()), name));
    EXPECT_FALSE(options.has(name));
  }
  auto value = sized<gpuscale_value>();
  EXPECT_TRUE(is_invalid(gpuscale_options_get(nullptr, "colour", &value), "colour"));
}

TEST(OptionValues, ACopyIsApartAndAnOptionCanBeUnset) {
  const Options first = options_from("size=64x48 kernel=bicubic b=1");
  Options second = first;
  second.unset("size").set("b", "0.5");
  EXPECT_FALSE(second.has("size"));
  EXPECT_STREQ(second.value("kernel").word, "bicubic");
  EXPECT_EQ(derive_output(make_image("gray", 9, 9), second).width, 9);
  EXPECT_EQ(numbers_of(first, "size"), (Numbers{64, 48}));
  EXPECT_EQ(numbers_of(first, "b"), Numbers{1});
}

}  // namespace
}  // namespace gpuscale::test
