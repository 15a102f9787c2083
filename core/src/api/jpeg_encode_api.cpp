#include <map>

#include "api/boundary.hpp"
#include "api/handles.hpp"
#include "api/jpeg_batch.hpp"
#include "jpeg/encode/headers.hpp"

namespace gs {
namespace {

using jpeg::encode::Job;
using jpeg::encode::McuShape;

// By gpuscale_jpeg_sampling.
constexpr McuShape kMcuShapes[] = {{2, 2, 3}, {2, 1, 3}, {1, 1, 3}, {1, 1, 1}};

void read_format(const gpuscale_jpeg_encoding& given, Job& job) {
  static const std::map<std::string_view, gpuscale_jpeg_sampling> planar = {
      {"yuv420p", GPUSCALE_JPEG_420},   {"yuvj420p", GPUSCALE_JPEG_420},
      {"yuv422p", GPUSCALE_JPEG_422},   {"yuvj422p", GPUSCALE_JPEG_422},
      {"yuv444p", GPUSCALE_JPEG_444},   {"yuvj444p", GPUSCALE_JPEG_444},
      {"gray", GPUSCALE_JPEG_LUMA_ONLY}};
  const std::string_view format = &required(given.format, "format");
  if (given.sampling < GPUSCALE_JPEG_420 || given.sampling > GPUSCALE_JPEG_LUMA_ONLY)
    throw invalid_argument("unknown JPEG sampling ", given.sampling);
  job.rgb_pixel_bytes = format == "rgb24" ? 3 : format == "rgb0" || format == "rgba" ? 4 : 0;
  const auto found = planar.find(format);
  if (job.rgb_pixel_bytes == 0 && found == planar.end())
    throw unsupported(
        "a JPEG is made from rgb24, rgb0, rgba, gray, yuv420p, yuv422p or yuv444p, "
        "and not from ",
        format);
  job.mcu = kMcuShapes[job.rgb_pixel_bytes != 0 ? given.sampling : found->second];
}

void read_job(const gpuscale_jpeg_encoding& given, Job& job) {
  constexpr int kLongestSide = 65500;
  constexpr int kUsualQuality = 85;
  read_format(given, job);
  if (std::min(given.width, given.height) < 1 || std::max(given.width, given.height) > kLongestSide)
    throw invalid_argument("a JPEG's sides have 1 to ", kLongestSide, " pixels, and not ",
                           given.width, "x", given.height);
  if (given.quality < 0 || given.quality > 100)
    throw invalid_argument("a JPEG's quality is from 1 to 100, and not ", given.quality);
  if (given.coding < GPUSCALE_JPEG_STANDARD || given.coding > GPUSCALE_JPEG_PROGRESSIVE)
    throw invalid_argument("unknown JPEG coding ", given.coding);
  job.width = given.width;
  job.height = given.height;
  job.quality = given.quality != 0 ? given.quality : kUsualQuality;
  job.coding = static_cast<gpuscale_jpeg_coding>(given.coding);
  job.source = checked_frame(given.source, job.source_shapes(), "source");
  job.segments = jpeg::encode::metadata_segments(
      checked_bytes(given.exif, given.exif_bytes, "exif"),
      checked_bytes(given.xmp, given.xmp_bytes, "xmp"),
      checked_bytes(given.icc_profile, given.icc_bytes, "icc_profile"));
  checked_bytes(given.output, given.capacity, "output");
  job.output = {static_cast<uint8_t*>(given.output), given.capacity};
}

}  // namespace
}  // namespace gs

gpuscale_status gpuscale_jpeg_encoder_create(const gpuscale_device* device,
                                             const gpuscale_options* options,
                                             gpuscale_jpeg_encoder** encoder) {
  return gs::guarded([&] {
    auto& result = gs::cleared(encoder, "encoder");
    auto made = std::make_unique<gpuscale_jpeg_encoder>();
    made->coder =
        gs::required(device, "device").backend->make_jpeg_encoder(gs::checked_options(options));
    result = made.release();
  });
}

void gpuscale_jpeg_encoder_destroy(gpuscale_jpeg_encoder* encoder) { delete encoder; }

gpuscale_status gpuscale_jpeg_encode_start(gpuscale_jpeg_encoder* encoder,
                                           const gpuscale_jpeg_encoding* jobs, size_t count,
                                           CUstream_st* stream) {
  return gs::guarded([&] {
    gs::start_batch(encoder, "encoder", jobs, count, stream,
                    [](const gpuscale_jpeg_encoding& given) {
                      gs::jpeg::encode::Job job;
                      job.attempt([&] { gs::read_job(given, job); });
                      return job;
                    });
  });
}

gpuscale_status gpuscale_jpeg_encode_finish(gpuscale_jpeg_encoder* encoder) {
  return gs::guarded([&] { gs::finish_batch(encoder, "encoder"); });
}

gpuscale_status gpuscale_jpeg_encode_outcome_of(const gpuscale_jpeg_encoder* encoder, size_t job,
                                                gpuscale_jpeg_outcome* outcome) {
  return gs::guarded([&] {
    const gs::jpeg::encode::Job& done = gs::finished_job(encoder, "encoder", job);
    gs::write_outcome(done, done.bytes, outcome);
  });
}
