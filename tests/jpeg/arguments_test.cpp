// Wrong calls and oversized pictures are refused, and leave the decoder usable.
#include <algorithm>

#include "core/harness/devices.hpp"
#include "core/harness/refusal.hpp"
#include "jpeg/harness/edits.hpp"
#include "jpeg/harness/ways.hpp"

namespace gpuscale::test {
namespace {

TEST(Arguments, OfTheHeaderCalls) {
  const File file = inserted(encode({}), 2, icc_segment(1, 1, {1, 2, 3}));
  auto info = sized<gpuscale_jpeg_info>();
  EXPECT_TRUE(is_invalid(gpuscale_jpeg_read_header(nullptr, 9, nullptr, &info), "data"));
  EXPECT_TRUE(
      failed_with(GPUSCALE_ERROR_DAMAGED, gpuscale_jpeg_read_header(nullptr, 0, nullptr, &info)));
  EXPECT_TRUE(
      is_invalid(gpuscale_jpeg_read_header(file.data(), file.size(), nullptr, nullptr), "info"));
  info.struct_size = 0;
  EXPECT_TRUE(is_invalid(gpuscale_jpeg_read_header(file.data(), file.size(), nullptr, &info),
                         "struct_size"));

  File profile(2);
  EXPECT_TRUE(
      is_invalid(gpuscale_jpeg_read_icc(file.data(), file.size(), profile.data(), 2), "3 bytes"));
  EXPECT_EQ(profile, File(2));
  EXPECT_TRUE(is_invalid(gpuscale_jpeg_read_icc(file.data(), file.size(), nullptr, 3), "3 bytes"));
}

TEST(Arguments, NullHandles) {
  gpuscale_jpeg_decoder* decoder = nullptr;
  auto outcome = sized<gpuscale_jpeg_outcome>();
  EXPECT_TRUE(is_invalid(gpuscale_jpeg_decoder_create(nullptr, nullptr, &decoder), "device"));
  EXPECT_TRUE(
      is_invalid(gpuscale_jpeg_decoder_create(shared_cpu().get(), nullptr, nullptr), "decoder"));
  EXPECT_TRUE(is_invalid(gpuscale_jpeg_start(nullptr, nullptr, 0, nullptr), "decoder"));
  EXPECT_TRUE(is_invalid(gpuscale_jpeg_finish(nullptr), "decoder"));
  EXPECT_TRUE(is_invalid(gpuscale_jpeg_outcome_of(nullptr, 0, &outcome), "decoder"));
  gpuscale_jpeg_decoder_destroy(nullptr);
}

TEST(Arguments, TheCpuTakesNoDeviceFrame) {
  const Batch batch({Sample(Recipe{})}, GPUSCALE_MEMORY_HOST);
  gpuscale_jpeg_job job = batch.jobs()[0];
  gpuscale_frame frame = *job.output;
  frame.memory = GPUSCALE_MEMORY_DEVICE;
  job.output = &frame;
  EXPECT_TRUE(throws(
      GPUSCALE_ERROR_INVALID_ARGUMENT, [&] { JpegDecoder(shared_cpu()).decode(job); },
      "host frames"));
}

TEST_P(EveryBackEnd, AFaultyJobStructFailsTheStart) {
  JpegDecoder decoder(device());
  const Batch batch({Sample(Recipe{})}, memory());
  const auto start = [&](void (*spoil)(gpuscale_jpeg_job&)) {
    gpuscale_jpeg_job jobs[] = {batch.jobs()[0], batch.jobs()[0]};
    spoil(jobs[1]);
    return gpuscale_jpeg_start(decoder.get(), jobs, 2, nullptr);
  };
  EXPECT_TRUE(is_invalid(gpuscale_jpeg_start(decoder.get(), nullptr, 1, nullptr), "jobs"));
  EXPECT_TRUE(
      is_invalid(start([](gpuscale_jpeg_job& job) { job.struct_size = 8; }), "struct_size"));
  EXPECT_TRUE(is_invalid(start([](gpuscale_jpeg_job& job) { job.pixels = 3; }), "pixels"));
  EXPECT_TRUE(is_invalid(start([](gpuscale_jpeg_job& job) { job.data = nullptr; }), "data"));
  expect_exact_from(decoder, batch.samples());
}

TEST_P(EveryBackEnd, AFaultyFrameFailsItsJobAlone) {
  const Batch batch(Samples(4, Sample(Recipe{})), memory());
  std::vector<gpuscale_jpeg_job> jobs(batch.jobs().begin(), batch.jobs().end());
  gpuscale_frame narrow = *jobs[0].output;
  narrow.pitch[0] = 45 * 3 - 1;
  jobs[0].output = &narrow;
  jobs[1].output = nullptr;
  jobs[2].pixels = GPUSCALE_JPEG_PLANES;  // the frame has one plane

  JpegDecoder decoder(device());
  decoder.start(jobs);
  EXPECT_TRUE(is_invalid(gpuscale_jpeg_finish(decoder.get()), "pitch"));
  const std::vector<Result> results = batch.results(decoder);
  for (int job = 0; job < 3; ++job) EXPECT_EQ(results[job].status, GPUSCALE_ERROR_INVALID_ARGUMENT);
  EXPECT_TRUE(is_exact(results[3], batch.samples()[3], path_of(batch.samples()[3])));
}

TEST_P(EveryBackEnd, CallsOutOfTurnLeaveTheBatchAlone) {
  const Sample sample(Recipe{});
  const Batch batch({sample}, memory());
  JpegDecoder decoder(device());
  auto outcome = sized<gpuscale_jpeg_outcome>();
  EXPECT_TRUE(decoder.finish());
  decoder.start(batch.jobs());
  EXPECT_TRUE(is_invalid(gpuscale_jpeg_start(decoder.get(), batch.jobs().data(), 1, nullptr),
                         "not finished"));
  EXPECT_TRUE(is_invalid(gpuscale_jpeg_outcome_of(decoder.get(), 0, &outcome), "not finished"));
  EXPECT_TRUE(decoder.finish());
  EXPECT_TRUE(decoder.finish());
  EXPECT_TRUE(is_invalid(gpuscale_jpeg_outcome_of(decoder.get(), 1, &outcome), "no job 1"));
  EXPECT_TRUE(is_invalid(gpuscale_jpeg_outcome_of(decoder.get(), 0, nullptr), "outcome"));
  EXPECT_TRUE(is_exact(batch.results(decoder)[0], sample, path_of(sample)));
}

TEST_P(EveryBackEnd, JobsMayComeFromALaterHeaderAndGoAfterTheStart) {
  struct LaterJob {
    gpuscale_jpeg_job known;
    int64_t added[2];
  };
  const Batch batch(in_every_form({Sample(Recipe{})}), memory());
  std::vector<LaterJob> jobs;
  for (const gpuscale_jpeg_job& job : batch.jobs()) {
    jobs.push_back({job, {}});
    jobs.back().known.struct_size = sizeof(LaterJob);
  }
  JpegDecoder decoder(device());
  check(gpuscale_jpeg_start(decoder.get(), &jobs[0].known, jobs.size(), nullptr));
  std::ranges::fill(jobs, LaterJob{});
  EXPECT_TRUE(decoder.finish());
  const std::vector<Result> results = batch.results(decoder);
  for (size_t job = 0; job < results.size(); ++job)
    EXPECT_TRUE(is_exact(results[job], batch.samples()[job], path_of(batch.samples()[job])));
}

// The frame is far too small for the picture claimed, so only a refusal that precedes all other
// work gives this error.
TEST_P(EveryBackEnd, APictureOverTheLimitIsRefusedFirst) {
  const Batch batch({Sample(Recipe{})}, memory());
  const Planes before = batch.read(0);
  const auto is_too_large = [&](const File& file, const Options& options) {
    const gpuscale_jpeg_job job = make_jpeg_job(file, GPUSCALE_JPEG_RGB24, *batch.jobs()[0].output);
    return throws(
        GPUSCALE_ERROR_TOO_LARGE, [&] { JpegDecoder(device(), options).decode(job); },
        "max_pixels");
  };
  const File& file = batch.samples()[0].file;
  EXPECT_TRUE(is_too_large(claiming_size(file, 65500, 65500), {{"lenient", "1"}}));
  EXPECT_TRUE(is_too_large(file, {{"max_pixels", "1664"}}));
  EXPECT_TRUE(same_planes(batch.read(0), before));
}

TEST_P(EveryBackEnd, AFileFarTooShortForItsPictureIsNotBegun) {
  const Batch batch({{"", claiming_size(encode({.width = 8, .height = 8}), 800, 800)}}, memory());
  const Planes before = batch.read(0);
  EXPECT_TRUE(throws(
      GPUSCALE_ERROR_DAMAGED, [&] { JpegDecoder(device()).decode(batch.jobs()[0]); },
      "ends early"));
  EXPECT_TRUE(same_planes(batch.read(0), before));
}

// However short, each scan may cost a pass over the whole picture.
TEST_P(EveryWay, AFileOfEndlessScansIsRefused) {
  const File file = encode({.colour = GPUSCALE_JPEG_GRAY, .scans = {{{0}, 0, 0}, {{0}, 1, 63}}});
  const File last_scan(file.begin() + find_marker(file, kSos, 1).start, file.end() - 2);
  File endless = cut(file, file.size() - 2);
  for (int scan = 0; scan < 1000; ++scan)
    endless.insert(endless.end(), last_scan.begin(), last_scan.end());
  const Result result = decode({{"", endless}}, Leniency::kLenient)[0];
  EXPECT_EQ(result.status, GPUSCALE_ERROR_TOO_LARGE);
  EXPECT_EQ(result.message, "the JPEG has more than 1000 scans");
}

}  // namespace
}  // namespace gpuscale::test
