#include "jpeg/harness/ways.hpp"

#include <algorithm>

#include "core/harness/devices.hpp"
#include "support/gpu.hpp"

namespace gpuscale::test {
namespace {

constexpr Way kGpuToDevice{"GpuToDevice", Way::Kind::kGpu, true};
constexpr Way kGpuToHost{"GpuToHost", Way::Kind::kGpu};
constexpr Way kWays[] = {
    kCpuWay,
    {"Steps32Backwards", Way::Kind::kSteps, true, {.piece_shift = 5, .backwards = true}},
    {"Steps64", Way::Kind::kSteps, false, {.piece_shift = 6}},
    {"Steps128Alternating", Way::Kind::kSteps, true, {.piece_shift = 7, .alternating = true}},
    {"Steps256Backwards", Way::Kind::kSteps, false, {.piece_shift = 8, .backwards = true}},
    kGpuToDevice,
    kGpuToHost};

const Device& device_of(const Way& way) {
  return way.kind == Way::Kind::kGpu ? shared_gpu() : shared_cpu();
}

gpuscale_memory memory_of(const Way& way) {
  return way.kind == Way::Kind::kGpu && way.to_device ? GPUSCALE_MEMORY_DEVICE
                                                      : GPUSCALE_MEMORY_HOST;
}

std::vector<Result> decode_by_api(JpegDecoder& decoder, const Batch& batch) {
  decoder.start(batch.jobs());
  const bool all_went_well = decoder.finish();
  std::vector<Result> results = batch.results(decoder);
  EXPECT_EQ(all_went_well,
            std::ranges::count(results, GPUSCALE_OK, &Result::status) == std::ssize(results));
  return results;
}

std::vector<Result> decode_by_steps(const Way& way, const Batch& batch, bool lenient) {
  constexpr int64_t kDefaultMaxPixels = 1 << 29;
  std::vector<gs::jpeg::Job> jobs(batch.jobs().size());
  for (size_t index = 0; index < jobs.size(); ++index) {
    gs::jpeg::Job& job = jobs[index];
    job.file = batch.samples()[index].file;
    job.pixels = batch.samples()[index].pixels;
    const gpuscale_frame& frame = *batch.jobs()[index].output;
    for (int plane = 0; plane < GPUSCALE_MAX_PLANES; ++plane)
      job.output.planes[plane] = {static_cast<uint8_t*>(frame.data[plane]), frame.pitch[plane]};
    job.output.on_device = way.to_device;
    job.attempt([&] { job.header = gs::jpeg::read_header(job.file, kDefaultMaxPixels); });
  }
  gs::jpeg::HostRun how = way.steps;
  how.lenient = lenient;
  gs::jpeg::run_on_host(jobs, how);

  std::vector<Result> results;
  results.reserve(jobs.size());
  for (const gs::jpeg::Job& job : jobs)
    results.push_back({job.status, job.path, job.message, batch.read(results.size())});
  return results;
}

}  // namespace

std::vector<Result> decode_on(const Way& way, const Samples& samples, Leniency leniency) {
  const bool lenient = leniency == Leniency::kLenient;
  const Batch batch(samples, memory_of(way));
  if (way.kind == Way::Kind::kSteps) return decode_by_steps(way, batch, lenient);
  JpegDecoder decoder(device_of(way), {{"lenient", lenient ? "1" : "0"}, {"threads", "3"}});
  return decode_by_api(decoder, batch);
}

void EveryWay::SetUp() {
  if (GetParam().kind == Way::Kind::kGpu) GPUSCALE_SKIP_WITHOUT_GPU();
}

gpuscale_jpeg_path EveryWay::path_of(const Sample& sample) {
  if (GetParam().kind == Way::Kind::kCpu) return GPUSCALE_JPEG_PATH_CPU;
  const bool has_choice = GetParam().kind == Way::Kind::kGpu &&
                          sample.path == GPUSCALE_JPEG_PATH_GPU &&
                          read_jpeg_header(sample.file).progressive != 0;
  return has_choice ? kGpuOrHybrid : sample.path;
}

void EveryWay::expect_exact(const Samples& samples, Leniency leniency) {
  ASSERT_FALSE(samples.empty());
  const std::vector<Result> results = decode(samples, leniency);
  for (size_t index = 0; index < samples.size(); ++index)
    EXPECT_TRUE(is_exact(results[index], samples[index], path_of(samples[index])));
}

const Device& EveryBackEnd::device() { return device_of(GetParam()); }

gpuscale_memory EveryBackEnd::memory() { return memory_of(GetParam()); }

void EveryBackEnd::expect_exact_from(JpegDecoder& decoder, const Samples& samples) {
  const std::vector<Result> results = decode_by_api(decoder, Batch(samples, memory()));
  for (size_t index = 0; index < samples.size(); ++index)
    EXPECT_TRUE(is_exact(results[index], samples[index], path_of(samples[index]))) << index;
}

INSTANTIATE_TEST_SUITE_P(, EveryWay, testing::ValuesIn(kWays), testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, EveryBackEnd, testing::Values(kCpuWay, kGpuToDevice, kGpuToHost),
                         testing::PrintToStringParamName());

}  // namespace gpuscale::test
