// A cut or corrupt file fails alone, or with `lenient` gives what it can.
#include "jpeg/harness/edits.hpp"
#include "jpeg/harness/reference.hpp"
#include "jpeg/harness/ways.hpp"

namespace gpuscale::test {
namespace {

testing::AssertionResult is_damaged(const Result& result, std::string_view cause = "JPEG") {
  if (result.status == GPUSCALE_ERROR_DAMAGED && result.message.find(cause) != std::string::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << "status " << result.status << ", \"" << result.message << '"';
}

Samples small_samples() {
  const Recipe small{.width = 33, .height = 17, .quality = 50, .optimised = true};
  std::vector<Recipe> recipes(5, small);
  recipes[1].restart_interval = 1;
  recipes[2].separate_scans();
  recipes[3].progressive = true;
  recipes[4].arithmetic = true;
  return {recipes.begin(), recipes.end()};
}

Samples every_cut(const Sample& whole) {
  Samples cuts;
  for (size_t length = 0; length < whole.file.size() - 2; ++length) {
    cuts.emplace_back("cut at " + std::to_string(length), cut(whole.file, length), whole.path);
    cuts.back().pixels = kEveryPixels[length % 3];
  }
  return cuts;
}

// Each has lost data in the lower half of the picture only.
Samples damaged_low_down() {
  const File plain = encode({.width = 96, .height = 96});
  const File restarting = encode({.width = 96, .height = 96, .restart_interval = 6});
  const Marker restart = find_marker(restarting, kRst0 + 4);
  const File all_ones = {0xFF, 0, 0xFF, 0, 0xFF, 0, 0xFF, 0, 0xFF, 0, 0xFF, 0};
  const size_t low = plain.size() * 4 / 5;
  return {{"cut", cut(plain, low)},
          {"cut, with an end marker", join({cut(plain, low), {0xFF, kEoi}})},
          {"stray marker", inserted(plain, low, {0xFF, kRst0})},
          {"cut at a restart", cut(restarting, restart.start)},
          {"no restart marker", replaced(restarting, restart.start, restart.end, {})},
          {"wrong restart marker", overwritten(restarting, restart.start, {0xFF, kRst0 + 7})},
          {"short interval", replaced(restarting, restart.start - 40, restart.start, {})},
          {"invalid code", inserted(restarting, restart.end, all_ones)}};
}

TEST_P(EveryWay, AFileCutAnywhereIsDamaged) {
  for (const Sample& whole : small_samples()) {
    const Samples cuts = every_cut(whole);
    const std::vector<Result> results = decode(cuts);
    for (size_t index = 0; index < cuts.size(); ++index)
      EXPECT_TRUE(is_damaged(results[index])) << cuts[index].name << whole.name;
  }
}

TEST_P(EveryWay, LenientOpensAFileCutAnywhereAfterItsHeader) {
  for (const Sample& whole : small_samples()) {
    Samples cuts = every_cut(whole);
    cuts.erase(cuts.begin(), cuts.begin() + find_marker(whole.file, kSos).end);
    const std::vector<Result> results = decode(cuts, Leniency::kLenient);
    const std::vector<Result> on_cpu = decode_on(kCpuWay, cuts, Leniency::kLenient);
    for (size_t index = 0; index < cuts.size(); ++index) {
      SCOPED_TRACE(cuts[index].name + whole.name);
      ASSERT_EQ(results[index].status, GPUSCALE_OK) << results[index].message;
      EXPECT_EQ(results[index].path, GPUSCALE_JPEG_PATH_CPU);
      EXPECT_EQ(results[index].message, "the JPEG is cut or corrupt: its data ends early");
      EXPECT_TRUE(same_planes(results[index].planes, on_cpu[index].planes));
    }
  }
}

TEST_P(EveryWay, DamageLeavesTheRestOfTheBatchAlone) {
  Samples bad = damaged_low_down();
  bad.emplace_back("empty", File{});
  bad.emplace_back("another format", bytes_of("\x89PNG and so on"));
  bad.emplace_back("progressive", cut(encode({.progressive = true}), 700),
                   GPUSCALE_JPEG_PATH_HYBRID);
  Samples samples;
  for (const Sample& good : mixed_samples())
    samples.insert(samples.end(), {bad[samples.size() / 2 % bad.size()], good});
  const std::vector<Result> results = decode(samples);
  for (size_t index = 0; index < samples.size(); index += 2) {
    EXPECT_TRUE(is_damaged(results[index])) << samples[index].name;
    EXPECT_TRUE(is_exact(results[index + 1], samples[index + 1], path_of(samples[index + 1])));
  }
}

TEST_P(EveryWay, TheFastestPathFindsTheDamageItself) {
  const Samples samples = damaged_low_down();
  const std::vector<Result> results = decode(samples);
  for (size_t index = 0; index < samples.size(); ++index) {
    EXPECT_TRUE(is_damaged(results[index], "corrupt")) << samples[index].name;
    EXPECT_EQ(results[index].path, path_of(samples[index])) << samples[index].name;
  }
}

TEST_P(EveryWay, LenientKeepsWhatCameBeforeTheDamage) {
  const Samples samples = in_every_form(damaged_low_down());
  const std::vector<Result> results = decode(samples, Leniency::kLenient);
  const std::vector<Result> on_cpu = decode_on(kCpuWay, samples, Leniency::kLenient);
  const File whole = encode({.width = 96, .height = 96});
  const auto upper_half = [](Planes planes) {
    for (BytePlane& plane : planes) plane.bytes.resize(plane.bytes.size() / 2);
    return planes;
  };
  for (size_t index = 0; index < samples.size(); ++index) {
    const Sample& sample = samples[index];
    const Result& result = results[index];
    SCOPED_TRACE(sample.name);
    ASSERT_EQ(result.status, GPUSCALE_OK) << result.message;
    EXPECT_EQ(result.path, GPUSCALE_JPEG_PATH_CPU);
    EXPECT_NE(result.message, "");
    EXPECT_EQ(result.message, on_cpu[index].message);
    EXPECT_TRUE(same_planes(result.planes, decode_reference(sample.file, sample.pixels).planes));
    EXPECT_TRUE(same_planes(upper_half(result.planes),
                            upper_half(decode_reference(whole, sample.pixels).planes)));
  }
}

TEST_P(EveryWay, LenientLeavesSoundFilesOnTheirPaths) {
  expect_exact(mixed_samples(), Leniency::kLenient);
}

// A new marker ends the scan early, but most other changes leave a valid file of another picture.
TEST_P(EveryWay, CorruptBytesAreJudgedAsLibjpegDoes) {
  Random random(1);
  Samples samples;
  for (const int interval : {0, 4}) {
    const File file = encode({.width = 64, .height = 48, .restart_interval = interval});
    const auto first = static_cast<int>(find_marker(file, kSos).end);
    for (int count = 0; count < 150; ++count) {
      const int place = random.between(first, static_cast<int>(file.size()) - 3);
      File corrupt = file;
      corrupt[place] = random.one_in(3) ? 0xFF : random.between(0, 255);
      samples.emplace_back("byte " + std::to_string(place), corrupt);
    }
  }
  const std::vector<Result> results = decode(samples);
  int damaged = 0;
  int exact = 0;
  for (size_t index = 0; index < samples.size(); ++index) {
    const Sample& sample = samples[index];
    const Reference reference = decode_reference(sample.file, sample.pixels);
    // libjpeg, and so the CPU back end, mostly lets these pass.
    if (reference.has_invalid_code && GetParam().kind == Way::Kind::kCpu) continue;
    if (!reference.damage.empty()) {
      EXPECT_TRUE(is_damaged(results[index])) << sample.name << ": " << reference.damage;
      ++damaged;
    } else if (has_defined_pixels(sample.file)) {
      EXPECT_TRUE(is_exact(results[index], sample, path_of(sample)));
      ++exact;
    }
  }
  EXPECT_GT(damaged, 30);
  EXPECT_GT(exact, 30);
}

// Arithmetic decoding itself runs on past any marker without complaint.
TEST_P(EveryWay, AStrayMarkerInAnArithmeticScanIsDamage) {
  const File file = encode({.arithmetic = true});
  const Samples samples = {{"", inserted(file, file.size() - 100, {0xFF, kSoi})}};
  EXPECT_TRUE(is_damaged(decode(samples)[0], "two SOI"));
  const Result saved = decode(samples, Leniency::kLenient)[0];
  EXPECT_EQ(saved.status, GPUSCALE_OK);
  EXPECT_TRUE(
      same_planes(saved.planes, decode_reference(samples[0].file, samples[0].pixels).planes));
}

TEST_P(EveryWay, ACutTableAfterSeparateScansIsDamage) {
  const File file = encode(Recipe{}.separate_scans());
  const File tail = {0xFF, kDri, 0x40};
  EXPECT_TRUE(is_damaged(decode({{"", join({cut(file, file.size() - 2), tail})}})[0]));
}

TEST_P(EveryWay, FaultyTablesAndScanHeadersAreDamage) {
  const File file = encode({});
  const size_t huffman = find_marker(file, kDht).start;
  const size_t scan = find_marker(file, kSos).start;
  const Samples samples = {
      {"no quantiser", without(file, kDqt)},
      {"quantiser 4", overwritten(file, find_marker(file, kDqt).start + 4, {4})},
      {"Huffman table 4", overwritten(file, huffman + 4, {4})},
      {"too many short codes", overwritten(file, huffman + 5, {3, 1, 2})},
      {"a DC of 16 bits", overwritten(file, huffman + 21, {16})},
      {"an unknown component", overwritten(file, scan + 5, {9})},
      {"an undefined table", overwritten(file, scan + 6, {0x22})},
      {"an MCU of 18 blocks", overwritten(file, find_marker(file, kSof0).start + 11, {0x44})},
      {"Huffman tables of length 0", inserted(file, scan, {0xFF, kDht, 0, 0})},
      {"quantisers of length 1", inserted(file, scan, {0xFF, kDqt, 0, 1})},
      {"a second start", inserted(file, scan, {0xFF, kSoi, 0, 2})}};
  const std::vector<Result> results = decode(samples);
  for (size_t index = 0; index < samples.size(); ++index)
    EXPECT_TRUE(is_damaged(results[index], "corrupt")) << samples[index].name;
}

}  // namespace
}  // namespace gpuscale::test
