#include <numeric>

#include "api/boundary.hpp"
#include "api/handles.hpp"
#include "api/jpeg_batch.hpp"
#include "jpeg/metadata.hpp"

namespace gs {
namespace {

constexpr const char* kData = "the JPEG's data";

gpuscale_jpeg_info describe(const jpeg::Header& header, const jpeg::Metadata& metadata) {
  gpuscale_jpeg_info info{};
  info.width = header.width;
  info.height = header.height;
  info.color = header.colour;
  std::ranges::transform(header.components, info.planes, [](const jpeg::Component& component) {
    return gpuscale_plane_size{static_cast<size_t>(component.width),
                               static_cast<size_t>(component.height)};
  });
  info.planes_format = header.planes_format();
  info.orientation = metadata.orientation;
  if (metadata.density_x > 0 && metadata.density_y > 0) {
    // More dots to the inch across make a narrower pixel.
    const int common = std::gcd(metadata.density_x, metadata.density_y);
    info.sar_num = metadata.density_y / common;
    info.sar_den = metadata.density_x / common;
  }
  info.exif = metadata.exif.empty() ? nullptr : metadata.exif.data();
  info.exif_bytes = metadata.exif.size();
  info.icc_bytes = metadata.icc_bytes();
  info.progressive = header.progressive ? 1 : 0;
  return info;
}

// A fault in the struct is the call's; one in the file, or in the frame for it, is the job's.
jpeg::Job checked_job(const gpuscale_jpeg_job& given, const Options& options) {
  if (given.pixels < GPUSCALE_JPEG_RGB24 || given.pixels > GPUSCALE_JPEG_PLANES)
    throw invalid_argument("unknown JPEG pixels ", given.pixels);
  jpeg::Job checked;
  checked.file = checked_bytes(given.data, given.size, kData);
  checked.pixels = static_cast<gpuscale_jpeg_pixels>(given.pixels);
  checked.attempt([&] {
    checked.header = jpeg::read_header(checked.file, options.max_pixels);
    checked.output = checked_frame(given.output, checked.shapes(), "output");
    if (!options.lenient) jpeg::check_length(checked.file, checked.header);
  });
  return checked;
}

}  // namespace
}  // namespace gs

gpuscale_status gpuscale_jpeg_read_header(const void* data, size_t size,
                                          const gpuscale_options* options,
                                          gpuscale_jpeg_info* info) {
  return gs::guarded([&] {
    gs::shared_size(info, "info");
    const gs::jpeg::Bytes file = gs::checked_bytes(data, size, gs::kData);
    const auto header = gs::jpeg::read_header(file, gs::checked_options(options).max_pixels);
    gs::write_sized(gs::describe(header, gs::jpeg::read_metadata(file)), info, "info");
  });
}

gpuscale_status gpuscale_jpeg_read_icc(const void* data, size_t size, void* profile,
                                       size_t capacity) {
  return gs::guarded([&] {
    const auto metadata = gs::jpeg::read_metadata(gs::checked_bytes(data, size, gs::kData));
    if (metadata.icc_bytes() > (profile != nullptr ? capacity : 0))
      throw gs::invalid_argument("the ICC profile needs ", metadata.icc_bytes(), " bytes");
    auto* to = static_cast<uint8_t*>(profile);
    for (const gs::jpeg::Bytes part : metadata.icc_parts) to = std::ranges::copy(part, to).out;
  });
}

gpuscale_status gpuscale_jpeg_decoder_create(const gpuscale_device* device,
                                             const gpuscale_options* options,
                                             gpuscale_jpeg_decoder** decoder) {
  return gs::guarded([&] {
    auto& result = gs::cleared(decoder, "decoder");
    auto made = std::make_unique<gpuscale_jpeg_decoder>();
    made->options = gs::checked_options(options);
    made->coder = gs::required(device, "device").backend->make_jpeg_decoder(made->options);
    result = made.release();
  });
}

void gpuscale_jpeg_decoder_destroy(gpuscale_jpeg_decoder* decoder) { delete decoder; }

gpuscale_status gpuscale_jpeg_start(gpuscale_jpeg_decoder* decoder, const gpuscale_jpeg_job* jobs,
                                    size_t count, CUstream_st* stream) {
  return gs::guarded([&] {
    gs::start_batch(decoder, "decoder", jobs, count, stream, [&](const gpuscale_jpeg_job& given) {
      return gs::checked_job(given, decoder->options);
    });
  });
}

gpuscale_status gpuscale_jpeg_finish(gpuscale_jpeg_decoder* decoder) {
  return gs::guarded([&] { gs::finish_batch(decoder, "decoder"); });
}

gpuscale_status gpuscale_jpeg_outcome_of(const gpuscale_jpeg_decoder* decoder, size_t job,
                                         gpuscale_jpeg_outcome* outcome) {
  return gs::guarded(
      [&] { gs::write_outcome(gs::finished_job(decoder, "decoder", job), 0, outcome); });
}
