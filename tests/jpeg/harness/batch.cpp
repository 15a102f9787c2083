#include "jpeg/harness/batch.hpp"

#include <algorithm>

#include "jpeg/harness/reference.hpp"

namespace gpuscale::test {
namespace {

// Their count has no factor in common with that of the forms, so each meets each.
constexpr Layout kLayouts[] = {
    {.guard_rows = 2},
    {.offset = 1, .min_gap = 3, .pitch_multiple = 1, .guard_rows = 2},
    kTight,
    {.offset = 7, .min_gap = 1, .pitch_multiple = 1, .guard_rows = 2, .bottom_up = true},
    {.offset = 8, .min_gap = 1, .pitch_multiple = 4, .guard_rows = 2, .bottom_up = true}};

// A file without a usable header still gets an output.
std::vector<gpuscale_plane_size> output_sizes(const Sample& sample) {
  auto info = sized<gpuscale_jpeg_info>();
  if (gpuscale_jpeg_read_header(sample.file.data(), sample.file.size(), nullptr, &info) !=
      GPUSCALE_OK) {
    return {{1, 1}};
  }
  if (sample.pixels != GPUSCALE_JPEG_PLANES) {
    const size_t pixel_bytes = sample.pixels == GPUSCALE_JPEG_RGB24 ? 3 : 4;
    return {{info.width * pixel_bytes, static_cast<size_t>(info.height)}};
  }
  return {info.planes, std::ranges::find(info.planes, size_t{0}, &gpuscale_plane_size::rows)};
}

}  // namespace

Sample::Sample(const Recipe& recipe, const std::string& label)
    : Sample(label + " (" + testing::PrintToString(recipe) + ")", encode(recipe), recipe.path()) {}

Samples in_every_form(const Samples& samples) {
  Samples forms;
  for (const Sample& sample : samples) {
    for (const gpuscale_jpeg_pixels pixels : kEveryPixels)
      forms.emplace_back(sample).pixels = pixels;
  }
  return forms;
}

Samples mixed_samples() {
  Sample smoothed(Recipe{.scans = {{{0, 1, 2}, 0, 0}}}, "DC only");
  smoothed.path = GPUSCALE_JPEG_PATH_CPU;
  return in_every_form({
      Sample(Recipe{.width = 331, .height = 203}),
      Sample(Recipe{.width = 1, .height = 1}),
      Sample(Recipe{.progressive = true}),
      Sample(Recipe{.width = 150, .height = 130, .colour = GPUSCALE_JPEG_GRAY, .optimised = true}),
      smoothed,
      Sample(Recipe{.width = 99, .sampling = {{2, 1}}, .restart_interval = 2}),
      Sample(Recipe{.sampling = {{1, 2}}, .arithmetic = true}),
      Sample(Recipe{.colour = GPUSCALE_JPEG_YCCK, .sampling = {{4, 1}}}.separate_scans()),
      Sample(Recipe{.sampling = {}, .quality = 100, .pattern = noise_pattern()}),
  });
}

testing::AssertionResult same_planes(const Planes& actual, const Planes& expected) {
  if (actual == expected) return testing::AssertionSuccess();
  auto failure = testing::AssertionFailure();
  if (actual.size() != expected.size())
    return failure << actual.size() << " planes, not " << expected.size();
  const auto [ours, theirs] = std::ranges::mismatch(actual, expected);
  failure << "plane " << ours - actual.begin();
  if (ours->row_bytes != theirs->row_bytes || ours->bytes.size() != theirs->bytes.size())
    return failure << " has the wrong size";
  const auto [byte, wanted] = std::ranges::mismatch(ours->bytes, theirs->bytes);
  const size_t place = byte - ours->bytes.begin();
  return failure << " has " << +*byte << ", not " << +*wanted << ", at byte "
                 << place % ours->row_bytes << " of row " << place / ours->row_bytes;
}

testing::AssertionResult is_exact(const Result& result, const Sample& sample,
                                  gpuscale_jpeg_path path) {
  auto failure = testing::AssertionFailure() << sample.name << ", pixels " << sample.pixels << ": ";
  if (result.status != GPUSCALE_OK || !result.message.empty())
    return failure << "status " << result.status << ", \"" << result.message << '"';
  if (path == kGpuOrHybrid ? result.path == GPUSCALE_JPEG_PATH_CPU : result.path != path)
    return failure << "path " << result.path << ", not " << path;
  const Reference reference = decode_reference(sample.file, sample.pixels);
  if (!reference.damage.empty()) return failure << "libjpeg says: " << reference.damage;
  const testing::AssertionResult same = same_planes(result.planes, reference.planes);
  return same ? same : failure << same.message();
}

Batch::Batch(Samples samples, gpuscale_memory memory)
    : samples_(std::move(samples)), outputs_(samples_.size()) {
  for (size_t index = 0; index < samples_.size(); ++index) {
    const Sample& sample = samples_[index];
    auto& [planes, frame] = outputs_[index];
    frame.memory = memory;
    for (const auto& [row_bytes, rows] : output_sizes(sample)) {
      const size_t plane = planes.size();
      planes.emplace_back(Description("gray", static_cast<int>(row_bytes), static_cast<int>(rows)),
                          memory, kLayouts[(index + plane) % std::size(kLayouts)]);
      frame.data[plane] = planes.back().frame().data[0];
      frame.pitch[plane] = planes.back().frame().pitch[0];
    }
    jobs_.push_back(make_jpeg_job(sample.file, sample.pixels, frame));
  }
}

Planes Batch::read(size_t job) const {
  Planes planes;
  for (const FrameBuffer& buffer : outputs_[job].planes) {
    const Picture picture = buffer.read();
    const Grid<float>& grid = picture.channels[0];
    planes.push_back({static_cast<size_t>(grid.width), {grid.samples.begin(), grid.samples.end()}});
  }
  return planes;
}

std::vector<Result> Batch::results(const JpegDecoder& decoder) const {
  std::vector<Result> all;
  for (size_t job = 0; job < jobs_.size(); ++job) {
    const gpuscale_jpeg_outcome outcome = decoder.outcome(job);
    all.push_back({static_cast<gpuscale_status>(outcome.status),
                   static_cast<gpuscale_jpeg_path>(outcome.path),
                   outcome.message != nullptr ? outcome.message : "", read(job)});
  }
  return all;
}

void Batch::enqueue_copy_from(const Batch& other, CUstream_st* stream) {
  for (size_t job = 0; job < outputs_.size(); ++job) {
    for (size_t plane = 0; plane < outputs_[job].planes.size(); ++plane)
      outputs_[job].planes[plane].enqueue_copy_from(other.outputs_[job].planes[plane], stream);
  }
}

}  // namespace gpuscale::test
