// Scans in which a decoder that starts at a wrong bit is slow to fall into step, or never does.
#include "jpeg/harness/edits.hpp"
#include "jpeg/harness/reference.hpp"
#include "jpeg/harness/ways.hpp"
#include "jpeg/steps/route.hpp"

namespace gpuscale::test {
namespace {

// A GPU takes its largest pieces for the long scans here.
size_t piece_bytes(const Way& way) {
  return size_t{1} << (way.kind == Way::Kind::kGpu ? 8 : way.steps.piece_shift);
}

Sample as_planes(Sample sample) {
  sample.pixels = GPUSCALE_JPEG_PLANES;
  return sample;
}

Samples periodic(const Pattern& pattern) {
  Samples samples;
  for (const bool optimised : {false, true}) {
    Recipe recipe{.width = 640, .height = 400, .optimised = optimised, .pattern = pattern};
    samples.push_back(as_planes(Sample(recipe)));
    recipe.colour = GPUSCALE_JPEG_GRAY;
    samples.push_back(as_planes(Sample(recipe)));
  }
  return samples;
}

File packed(std::string bits) {
  bits.append(-bits.size() % 8, '0');
  File bytes(bits.size() / 8);
  for (size_t bit = 0; bit < bits.size(); ++bit)
    bytes[bit / 8] |= (bits[bit] - '0') << (7 - bit % 8);
  return bytes;
}

// Every symbol takes three bits and one coefficient, from whichever bit it is read, so decoders
// that differ do so for ever, in more ways than a boundary has nodes. The first block is short,
// which keeps all the others from starting near a boundary, where the guesses start.
File never_synchronising(int side) {
  File counts(16);
  counts[1] = 3;  // 00, 01 and 10: a value of one bit
  counts[2] = 1;  // 110: the end of a block
  const File table = join({counts, {1, 1, 1, 0}});

  Random random(1);
  std::string bits = std::string(12 * 3, '0') + "110";
  for (int symbol = 64; symbol < side * side; ++symbol) bits += random.one_in(2) ? "001" : "000";

  const File model =
      without(encode({.width = 8, .height = 8, .colour = GPUSCALE_JPEG_GRAY, .quality = 95}), kDht);
  const File header = cut(claiming_size(model, side, side), find_marker(model, kSos).end);
  return join({inserted(header, 2, segment(kDht, join({{0x00}, table, {0x10}, table}))),
               packed(bits),
               {0xFF, kEoi}});
}

TEST_P(EveryWay, BlankPages) {
  for (const int luma : {0, 128, 255})
    expect_exact(periodic([=](int component, int, int) { return component == 0 ? luma : 128; }));
}

TEST_P(EveryWay, APageWithOneLineOfText) {
  expect_exact(periodic([ink = noise_pattern()](int component, int x, int y) {
    if (component > 0) return 128;
    return y / 12 == 20 && x > 100 ? ink(0, x, y) : 255;
  }));
}

TEST_P(EveryWay, StripesAndTiles) {
  expect_exact(periodic([](int, int x, int) { return x / 8 % 2 * 255; }));
  expect_exact(periodic([](int, int x, int y) { return (x + y) % 2 * 255; }));
  expect_exact(periodic([tile = scene_pattern()](int component, int x, int y) {
    return tile(component, x % 16, y % 16);
  }));
}

// Hardly a block ends early, so little tells a decoder which coefficient it is at.
TEST_P(EveryWay, NoiseAtFullQuality) {
  Samples samples;
  for (const bool optimised : {false, true}) {
    samples.emplace_back(Recipe{.width = 200,
                                .height = 160,
                                .quality = 100,
                                .optimised = optimised,
                                .pattern = noise_pattern()});
  }
  expect_exact(samples);
}

// The true decoder finds no room, and gives up, only where others have gone first: on a GPU, and
// in the alternating order.
TEST_P(EveryWay, AScanThatNeverSynchronises) {
  const File file = never_synchronising(512);
  ASSERT_GT(file.size() / piece_bytes(GetParam()), gs::jpeg::FollowGuesses::kPatience * 5 / 4);
  expect_exact({as_planes({"", file})});
}

TEST_P(EveryWay, TheCpuTakesOverFromALongSerialWalk) {
  const Sample sample = as_planes({"", never_synchronising(1024)});
  ASSERT_GT(sample.file.size(), gs::jpeg::JoinTiles::kMostSerialBytes * 5 / 4);
  const Result result = decode({sample}).at(0);
  EXPECT_EQ(result.status, GPUSCALE_OK);
  EXPECT_TRUE(same_planes(result.planes, decode_reference(sample.file, sample.pixels).planes));
  if (GetParam().steps.alternating) {
    EXPECT_EQ(result.path, GPUSCALE_JPEG_PATH_CPU);
  }
}

// One thread block joins the tiles, and holds the crossings of only so many at once.
TEST_P(EveryWay, ALargeScanOfManyTiles) {
  const size_t least_bytes =
      piece_bytes(GetParam()) * gs::jpeg::kTileBoundaries * gs::jpeg::kTileBoundaries;
  const Sample sample(Recipe{.width = 2048,
                             .height = static_cast<int>(least_bytes / 2500),
                             .sampling = {},
                             .quality = 96});
  ASSERT_GT(sample.file.size(), least_bytes * 21 / 20);
  expect_exact({as_planes(sample)});
}

// More than one thread block can sum in a turn, of intervals and of runs of MCUs.
TEST_P(EveryWay, ALargeScanOfManyIntervals) {
  const Pattern blocks = [noise = noise_pattern()](int, int x, int y) {
    return noise(0, x / 8, y / 8);
  };
  expect_exact({as_planes(Sample(Recipe{.width = 2056,
                                        .height = 2056,
                                        .colour = GPUSCALE_JPEG_GRAY,
                                        .sampling = {},
                                        .restart_interval = 3,
                                        .pattern = blocks}))});
}

}  // namespace
}  // namespace gpuscale::test
