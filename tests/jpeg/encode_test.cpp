// The encoder's files are libjpeg-turbo's, byte for byte.
#include <gmock/gmock.h>

#include "jpeg/harness/encode_batch.hpp"
#include "jpeg/harness/ways.hpp"

namespace gpuscale::test {
namespace {

using testing::HasSubstr;

constexpr gpuscale_jpeg_coding kCodings[] = {GPUSCALE_JPEG_STANDARD, GPUSCALE_JPEG_OPTIMIZED,
                                             GPUSCALE_JPEG_PROGRESSIVE};

void expect_libjpegs_bytes(const Way& way, const std::vector<Shot>& shots) {
  const std::vector<Encoded> files = encode_on(way, shots);
  for (size_t index = 0; index < shots.size(); ++index) {
    ASSERT_EQ(files[index].status, GPUSCALE_OK) << shots[index] << files[index].message;
    const File expected = libjpegs_file(shots[index]);
    const File& actual = files[index].file;
    EXPECT_TRUE(actual == expected)
        << shots[index] << ": " << actual.size() << " bytes for " << expected.size()
        << ", which differ from " << std::ranges::mismatch(actual, expected).in1 - actual.begin();
  }
}

std::vector<Shot> of_every_kind(const Shot& model) {
  std::vector<Shot> shots;
  for (const int pixel_bytes : {0, 3, 4}) {
    for (const auto sampling :
         {GPUSCALE_JPEG_420, GPUSCALE_JPEG_422, GPUSCALE_JPEG_444, GPUSCALE_JPEG_LUMA_ONLY}) {
      for (const gpuscale_jpeg_coding coding : kCodings) {
        Shot& shot = shots.emplace_back(model);
        shot.rgb_pixel_bytes = pixel_bytes;
        shot.sampling = sampling;
        shot.coding = coding;
      }
    }
  }
  return shots;
}

TEST_P(EveryWay, EncodesEveryKindAtEdgesOfEveryKind) {
  for (const auto& [width, height] :
       {std::pair{1, 1}, {8, 8}, {9, 17}, {16, 16}, {17, 7}, {23, 24}, {34, 41}, {66, 2}})
    expect_libjpegs_bytes(GetParam(), of_every_kind({width, height}));
}

TEST_P(EveryWay, EncodesAtEveryQuality) {
  std::vector<Shot> shots;
  for (int quality = 1; quality <= 100; ++quality)
    shots.push_back(
        {.quality = quality, .coding = kCodings[quality % 2], .pattern = noise_pattern(quality)});
  expect_libjpegs_bytes(GetParam(), shots);
}

TEST_P(EveryWay, EncodesSeededPictures) {
  Random random(20);
  std::vector<Shot> shots(60);
  for (Shot& shot : shots) {
    shot = random.pick(of_every_kind({random.between(1, 260), random.between(1, 200)}));
    shot.quality = random.between(1, 100);
    shot.pattern = scene_pattern(random.between(1, 1000));
  }
  expect_libjpegs_bytes(GetParam(), shots);
}

// The most bits, the fewest, and the longest runs of zeros.
TEST_P(EveryWay, EncodesExtremePictures) {
  const Pattern patterns[] = {[noise = noise_pattern()](int component, int x, int y) {
                                return noise(component, x, y) % 2 * 255;
                              },
                              [](int, int, int) { return 128; },
                              [](int, int x, int y) { return (x + y) % 2 * 255; },
                              [](int, int x, int y) { return (x / 8 + y / 8) % 2 * 255; }};
  std::vector<Shot> shots;
  for (const Pattern& pattern : patterns) {
    for (const int quality : {20, 100}) {
      // The second has one block more than a thread block takes.
      for (const gpuscale_jpeg_coding coding : kCodings) {
        shots.push_back({200, 150, 0, GPUSCALE_JPEG_444, quality, coding, pattern});
        shots.push_back({8 * 251, 8, 0, GPUSCALE_JPEG_LUMA_ONLY, quality, coding, pattern});
      }
    }
  }
  expect_libjpegs_bytes(GetParam(), shots);
}

TEST_P(EveryWay, EncodesCodesThatHaveToBeShortened) {
  const Shot large{1200, 900, 0, GPUSCALE_JPEG_LUMA_ONLY, 92, GPUSCALE_JPEG_OPTIMIZED};
  const File file = libjpegs_file(large);
  const std::array<uint8_t, 2> marker = {0xFF, 0xC4};
  const auto table = std::ranges::find_end(file, marker).begin();
  ASSERT_GT(table[4 + 16], 4) << "its AC table has too few codes of 16 bits";
  expect_libjpegs_bytes(GetParam(), {large});
}

TEST_P(EveryWay, EncodesMetadata) {
  expect_libjpegs_bytes(GetParam(),
                        of_every_kind({.exif = File(30, 1), .icc_profile = File(70'000, 2)}));
}

TEST_P(EveryWay, AFileWithNoRoomIsReportedWithItsSize) {
  for (const gpuscale_jpeg_coding coding : kCodings) {
    const size_t size = libjpegs_file({.coding = coding}).size();
    std::vector<Shot> shots;
    for (const size_t capacity : {size_t{0}, size_t{100}, size - 3, size - 1, size})
      shots.push_back({.coding = coding, .capacity = capacity});
    const std::vector<Encoded> files = encode_on(GetParam(), shots);
    for (size_t index = 0; index < files.size(); ++index) {
      EXPECT_EQ(files[index].status,
                index + 1 < files.size() ? GPUSCALE_ERROR_TOO_LARGE : GPUSCALE_OK);
      EXPECT_EQ(files[index].bytes, size);
    }
    EXPECT_EQ(files.back().file, libjpegs_file(shots.back()));
  }
}

TEST_P(EveryBackEnd, EncodesABatchOfManySubBatches) {
  constexpr size_t kJobs = 120;
  const std::vector<Shot> shots = {
      {1000, 700}, {.width = 900, .height = 800, .coding = GPUSCALE_JPEG_OPTIMIZED}};
  const EncodeBatch models(shots, memory());
  const std::array expected = {libjpegs_file(shots[0]), libjpegs_file(shots[1])};
  std::vector<File> files;
  std::vector<gpuscale_jpeg_encoding> jobs;
  while (jobs.size() < kJobs) {
    gpuscale_jpeg_encoding& job = jobs.emplace_back(models.jobs[files.size() % 2]);
    job.capacity = expected[files.size() % 2].size();
    job.output = files.emplace_back(job.capacity).data();
  }
  JpegEncoder encoder(device());
  encoder.start(jobs);
  ASSERT_TRUE(encoder.finish());
  for (size_t index = 0; index < kJobs; ++index)
    EXPECT_TRUE(files[index] == expected[index % 2]) << index;
}

TEST_P(EveryBackEnd, ABadEncodingFailsAlone) {
  const std::pair<void (*)(gpuscale_jpeg_encoding&), const char*> faults[] = {
      {[](auto& job) { job.format = "nv12"; }, "not from nv12"},
      {[](auto& job) { job.format = nullptr; }, "format"},
      {[](auto& job) { job.width = 65501; }, "65500"},
      {[](auto& job) { job.height = 0; }, "65500"},
      {[](auto& job) { job.quality = 101; }, "quality"},
      {[](auto& job) { job.sampling = 4; }, "sampling"},
      {[](auto& job) { job.coding = -1; }, "coding"},
      {[](auto& job) { job.source = nullptr; }, "source"},
      {[](auto& job) { job.output = nullptr; }, "output"},
      {[](auto& job) { job.xmp_bytes = 1; }, "xmp"}};
  JpegEncoder encoder(device());
  for (const auto& [spoil, cause] : faults) {
    EncodeBatch batch({{}, {}}, memory());
    spoil(batch.jobs[0]);
    encoder.start(batch.jobs);
    EXPECT_FALSE(encoder.finish());
    EXPECT_THAT(encoder.outcome(0).message, HasSubstr(cause));
    EXPECT_EQ(batch.read(1, encoder.outcome(1)).file, libjpegs_file({}));
  }
}

TEST_P(EveryBackEnd, EncodesStraightIntoPinnedMemory) {
  const Shot shot{300, 200};
  EncodeBatch batch({shot}, memory());
  const Buffer pinned(device(), GPUSCALE_MEMORY_HOST, batch.jobs[0].capacity + 1);
  auto* start = static_cast<uint8_t*>(pinned.data()) + 1;
  batch.jobs[0].output = start;
  const size_t bytes = JpegEncoder(device()).encode(batch.jobs[0]);
  EXPECT_EQ(File(start, start + bytes), libjpegs_file(shot));
}

}  // namespace
}  // namespace gpuscale::test
