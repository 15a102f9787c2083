// Progressive files in scans of every kind.
#include <numeric>

#include "jpeg/harness/ways.hpp"

namespace gpuscale::test {
namespace {

// Bands of random widths, each with its own count of refinements, within what the GPU takes.
std::vector<ScanRecipe> random_script(Random& random, int components) {
  std::vector<ScanRecipe> first;
  std::vector<int> all(components);
  std::iota(all.begin(), all.end(), 0);
  const int dc_low = random.between(0, 3);
  const bool is_interleaved = random.one_in(2);
  if (is_interleaved) first.push_back({all, 0, 0, 0, dc_low});
  for (const int component : all) {
    if (!is_interleaved) first.push_back({{component}, 0, 0, 0, dc_low});
    const int split = random.between(1, 63);
    first.push_back({{component}, 1, split, 0, random.between(0, 3)});
    if (split < 63) first.push_back({{component}, split + 1, 63, 0, random.between(0, 3)});
  }
  std::vector<ScanRecipe> script = first;
  for (int low = 2; low >= 0; --low) {
    for (const ScanRecipe& scan : first) {
      if (scan.low > low) script.push_back({scan.components, scan.first, scan.last, low + 1, low});
    }
  }
  return script;
}

TEST_P(EveryWay, SeededProgressions) {
  Random random(7);
  Samples samples;
  while (samples.size() < 80) {
    Recipe recipe = random_recipe(random, 150);
    recipe.arithmetic = false;
    recipe.sampling = {{random.between(1, 2), random.between(1, 2)}};
    recipe.scans = random_script(random, recipe.components());
    samples.emplace_back(recipe);
  }
  expect_exact(samples);
}

// Runs of empty blocks then span many stretches of the walk.
TEST_P(EveryWay, AProgressivePageThatIsNearlyBlank) {
  const Pattern specks = [](int, int x, int y) { return x % 397 < 3 && y % 211 < 2 ? 0 : 250; };
  expect_exact(Samples(
      12, Sample(Recipe{.width = 900, .height = 700, .progressive = true, .pattern = specks})));
}

TEST_P(EveryWay, MoreScansThanTheGpuWalksGoToLibjpeg) {
  Recipe recipe{.colour = GPUSCALE_JPEG_GRAY, .scans = {{{0}, 0, 0}}};
  for (int first = 1; first < 64; first += 7) recipe.scans.push_back({{0}, first, first + 6});
  expect_exact({{"nine bands", encode(recipe), GPUSCALE_JPEG_PATH_HYBRID}});
}

TEST_P(EveryBackEnd, ManyProgressiveFilesAreWalkedAndOneIsNot) {
  const bool is_gpu = GetParam().kind == Way::Kind::kGpu;
  const Sample sample(Recipe{.width = 300,
                             .height = 200,
                             .colour = GPUSCALE_JPEG_GRAY,
                             .scans = {{{0}, 0, 0}, {{0}, 1, 63}}});
  EXPECT_TRUE(is_exact(decode({sample})[0], sample,
                       is_gpu ? GPUSCALE_JPEG_PATH_HYBRID : GPUSCALE_JPEG_PATH_CPU));
  for (const Result& result : decode(Samples(40, sample)))
    EXPECT_TRUE(is_exact(result, sample, is_gpu ? GPUSCALE_JPEG_PATH_GPU : GPUSCALE_JPEG_PATH_CPU));
}

}  // namespace
}  // namespace gpuscale::test
