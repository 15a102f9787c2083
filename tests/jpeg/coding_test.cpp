// Whatever libjpeg can encode decodes to libjpeg's own bits.
#include <cmath>

#include "jpeg/harness/edits.hpp"
#include "jpeg/harness/reference.hpp"
#include "jpeg/harness/ways.hpp"

namespace gpuscale::test {
namespace {

const std::vector<Sampling> kUsualSamplings = {{1, 1}, {2, 1}, {1, 2}, {2, 2}, {4, 1}};

std::vector<Sampling> every_sampling() {
  std::vector<Sampling> all;
  for (int across = 1; across <= 4; ++across) {
    for (int down = 1; down <= 4; ++down) all.push_back({across, down});
  }
  return all;
}

// All but RGB from fractional sampling factors.
Samples forms_that_libjpeg_makes(const Samples& samples) {
  Samples forms = in_every_form(samples);
  std::erase_if(forms, [](const Sample& sample) {
    return decode_reference(sample.file, sample.pixels).is_fractional;
  });
  return forms;
}

TEST_P(EveryWay, RandomRecipes) {
  Random random(GetParam().steps.piece_shift);
  Samples samples;
  while (samples.size() < 200) samples.emplace_back(random_recipe(random, 120));
  expect_exact(forms_that_libjpeg_makes(samples));
}

// libjpeg upsamples in another way where a component is only one or two samples wide.
TEST_P(EveryWay, TinySizes) {
  Samples samples;
  for (const Sampling luma : kUsualSamplings) {
    for (int width = 1; width <= 18; ++width) {
      for (const int height : {1, 2, 3, 17})
        samples.emplace_back(Recipe{
            .width = width, .height = height, .sampling = {luma}, .pattern = noise_pattern()});
    }
  }
  expect_exact(in_every_form(samples));
}

TEST_P(EveryWay, TheLongestSides) {
  expect_exact(in_every_form(
      {Sample(Recipe{.width = 65500, .height = 1}), Sample(Recipe{.width = 1, .height = 65500})}));
}

TEST_P(EveryWay, EverySamplingOfLumaAndChroma) {
  Random random(1);
  Samples samples;
  for (const Sampling luma : every_sampling()) {
    samples.emplace_back(Recipe{.colour = GPUSCALE_JPEG_GRAY, .sampling = {luma}});
    for (const Sampling chroma : every_sampling()) {
      Recipe recipe{.width = random.between(25, 40), .height = random.between(25, 40)};
      recipe.sampling = {luma, chroma, random.one_in(3) ? luma : chroma};
      samples.emplace_back(recipe.fit_mcu());
    }
  }
  expect_exact(forms_that_libjpeg_makes(samples));
}

TEST_P(EveryWay, FractionalSamplingIsNearTheSource) {
  // It changes by at most 1.5 codes from a pixel to the next.
  const Pattern sub_batches = [](int component, int x, int y) {
    return static_cast<int>(128 + 60 * std::sin(x / 40.0 + component) + 60 * std::cos(y / 40.0));
  };
  // A sample lies at most 2 pixels away on each axis, and quality 100 costs a code or two.
  constexpr int kMostError = 8;
  Samples samples;
  for (const auto& sampling : std::vector<std::vector<Sampling>>{{{3, 1}, {2, 1}},
                                                                 {{1, 3}, {1, 2}},
                                                                 {{4, 3}, {3, 4}, {2, 2}},
                                                                 {{2, 2}, {3, 3}, {3, 2}}}) {
    Recipe recipe{.width = 101,
                  .height = 83,
                  .colour = GPUSCALE_JPEG_RGB,
                  .sampling = sampling,
                  .quality = 100,
                  .pattern = sub_batches};
    samples.emplace_back(recipe.fit_mcu());
  }
  const std::vector<Result> results = decode(samples);
  const std::vector<Result> on_cpu = decode_on(kCpuWay, samples);
  for (size_t index = 0; index < samples.size(); ++index) {
    SCOPED_TRACE(samples[index].name);
    ASSERT_TRUE(decode_reference(samples[index].file, GPUSCALE_JPEG_RGB24).is_fractional);
    ASSERT_EQ(results[index].status, GPUSCALE_OK);
    EXPECT_EQ(results[index].path, path_of(samples[index]));
    EXPECT_TRUE(same_planes(results[index].planes, on_cpu[index].planes));
    const std::vector<uint8_t>& rgb = results[index].planes[0].bytes;
    for (int at = 0; at < std::ssize(rgb); ++at)
      ASSERT_NEAR(rgb[at], sub_batches(at % 3, at / 3 % 101, at / 3 / 101), kMostError) << at;
  }
}

TEST_P(EveryWay, EveryColourSpace) {
  Samples samples;
  for (const auto colour : {GPUSCALE_JPEG_GRAY, GPUSCALE_JPEG_YCBCR, GPUSCALE_JPEG_RGB,
                            GPUSCALE_JPEG_CMYK, GPUSCALE_JPEG_YCCK}) {
    for (const Sampling first : kUsualSamplings) {
      const Sample sample(Recipe{.colour = colour, .sampling = {first, {}, {}, first}});
      samples.push_back(sample);
      samples.emplace_back("unmarked" + sample.name,
                           without(without(sample.file, kApp0), kApp0 + 14));
    }
  }
  expect_exact(in_every_form(samples));
}

// Black and white at random give the largest coefficients, and the most to clip.
TEST_P(EveryWay, QualitiesFromWorstToBest) {
  const Pattern harsh = [noise = noise_pattern()](int component, int x, int y) {
    return noise(component, x / (1 + y / 16 * 4), y / (1 + y / 16 * 4)) % 2 * 255;
  };
  Samples samples;
  for (const int quality : {1, 2, 10, 23, 50, 90, 99, 100}) {
    for (const bool optimised : {false, true})
      samples.emplace_back(Recipe{
          .width = 64, .height = 64, .quality = quality, .optimised = optimised, .pattern = harsh});
  }
  const File& coarsest = samples.front().file;
  ASSERT_EQ(coarsest[find_marker(coarsest, kDqt).start + 4] / 16, 1) << "a 16-bit table";
  expect_exact(in_every_form(samples));
}

TEST_P(EveryWay, RestartIntervals) {
  Samples samples;
  // The picture has 20 by 15 MCUs.
  for (const int interval : {1, 2, 3, 7, 20, 255, 256, 257, 299, 300, 301, 65535})
    samples.emplace_back(
        Recipe{.width = 160, .height = 120, .sampling = {}, .restart_interval = interval});
  expect_exact(samples);
}

TEST_P(EveryWay, SeparateAndPartlyInterleavedScans) {
  const std::vector<std::vector<ScanRecipe>> scripts = {
      {{{0}}, {{1}}, {{2}}}, {{{2}}, {{0}}, {{1}}}, {{{0}}, {{1, 2}}}, {{{0, 2}}, {{1}}}};
  Samples samples;
  for (const auto& scans : scripts) {
    for (const int interval : {0, 3}) {
      // Optimised tables are defined anew between the scans.
      for (const bool optimised : {false, true})
        samples.emplace_back(
            Recipe{.optimised = optimised, .restart_interval = interval, .scans = scans});
    }
  }
  expect_exact(in_every_form(samples));
}

TEST_P(EveryWay, ProgressiveAndArithmetic) {
  Samples samples;
  for (const Sampling luma : kUsualSamplings) {
    for (const int interval : {0, 2}) {
      for (const auto& [arithmetic, progressive] :
           {std::pair{false, true}, {true, false}, {true, true}}) {
        samples.emplace_back(Recipe{.sampling = {luma},
                                    .restart_interval = interval,
                                    .arithmetic = arithmetic,
                                    .progressive = progressive});
      }
    }
  }
  expect_exact(in_every_form(samples));
}

// libjpeg estimates the first nine AC coefficients where they are not whole.
TEST_P(EveryWay, IncompleteProgressions) {
  const auto sample = [](int last, int low, gpuscale_jpeg_path path) {
    Recipe recipe{.scans = {{{0, 1, 2}, 0, 0, 0, 1}}};
    for (int component = 0; component < 3 && last > 0; ++component)
      recipe.scans.push_back({{component}, 1, last, 0, low});
    return Sample("to " + std::to_string(last), encode(recipe), path);
  };
  expect_exact(
      in_every_form({sample(0, 0, GPUSCALE_JPEG_PATH_CPU), sample(8, 0, GPUSCALE_JPEG_PATH_CPU),
                     sample(63, 1, GPUSCALE_JPEG_PATH_CPU), sample(9, 0, GPUSCALE_JPEG_PATH_HYBRID),
                     sample(63, 0, GPUSCALE_JPEG_PATH_HYBRID)}));
}

}  // namespace
}  // namespace gpuscale::test
