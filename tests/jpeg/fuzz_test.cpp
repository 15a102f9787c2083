// The fuzzer's checks, on a few mutations and on what it has found.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "jpeg/fuzz/check.hpp"
#include "jpeg/harness/edits.hpp"
#include "jpeg/harness/encoder.hpp"

namespace gpuscale::test {
namespace {

File mutated(const File& file, Random& random) {
  const auto size = static_cast<int>(file.size());
  const int place = random.between(0, size - 1);
  const auto byte = static_cast<uint8_t>(random.between(0, 255));
  switch (random.between(0, 4)) {
    case 0:
      return overwritten(file, place, {byte});
    case 1:
      return overwritten(file, place, {static_cast<uint8_t>(file[place] ^ 1 << byte % 8)});
    case 2:
      return inserted(file, place, {0xFF, static_cast<uint8_t>(byte | 0xC0)});
    case 3:
      return replaced(file, place, std::min(place + byte % 8 + 1, size), {});
    default:
      return inserted(file, place,
                      File(file.begin() + random.between(0, place), file.begin() + place));
  }
}

TEST(Fuzz, TheSeedsAreSound) {
  for (const File& seed : seed_files()) EXPECT_GE(check_against_libjpeg(seed), Verdict::kAccepted);
}

TEST(Fuzz, MutationsAgreeWithLibjpeg) {
  const std::vector<File> seeds = seed_files();
  std::map<Verdict, int> counts;
  for (int seed = 0; seed < 6000; ++seed) {
    Random random(seed);
    File file = random.pick(seeds);
    for (int count = random.between(1, 3); count > 0; --count) file = mutated(file, random);
    EXPECT_NO_THROW(++counts[check_against_libjpeg(file)]) << "seed " << seed;
  }
  for (const Verdict verdict : {Verdict::kNoHeader, Verdict::kRefused, Verdict::kCompared})
    EXPECT_GT(counts[verdict], 300);
}

TEST(Fuzz, AFillByteBeforeAStuffedOneIsPassedOver) {
  const File file = encode({.quality = 95});
  const size_t place = find_bytes(file, {0xFF, 0});
  ASSERT_LT(place, file.size());
  // With this much to come, libjpeg takes its fast way.
  const File padded = join({inserted(file, place, {0xFF}), File(4000)});
  EXPECT_EQ(check_against_libjpeg(padded), Verdict::kCompared);
}

}  // namespace
}  // namespace gpuscale::test
