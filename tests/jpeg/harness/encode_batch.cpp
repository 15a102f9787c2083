#include "jpeg/harness/encode_batch.hpp"

#include "core/harness/devices.hpp"
#include "jpeg/encode/headers.hpp"
#include "jpeg/harness/libjpeg_object.hpp"

namespace gpuscale::test {
namespace {

constexpr size_t kGuardBytes = 32;
constexpr uint8_t kGuard = 0x5A;

gs::jpeg::encode::McuShape mcu_of(const Shot& shot) {
  return {shot.sampling <= GPUSCALE_JPEG_422 ? 2U : 1U,
          shot.sampling == GPUSCALE_JPEG_420 ? 2U : 1U,
          shot.sampling == GPUSCALE_JPEG_LUMA_ONLY ? 1U : 3U};
}

const char* format_of(const Shot& shot) {
  constexpr std::array kPlanar = {"yuv420p", "yuvj422p", "yuv444p", "gray"};
  return shot.rgb_pixel_bytes == 0   ? kPlanar[shot.sampling]
         : shot.rgb_pixel_bytes == 3 ? "rgb24"
                                     : "rgba";
}

// As bytes.
std::vector<Picture> planes_of(const Shot& shot) {
  if (const int bytes = shot.rgb_pixel_bytes; bytes != 0) {
    return {draw({"gray", bytes * shot.width, shot.height},
                 [&](size_t, int x, int y) { return shot.pattern(x % bytes, x / bytes, y); })};
  }
  const auto [across, down, components] = mcu_of(shot);
  std::vector<Picture> planes;
  for (int index = 0; index < static_cast<int>(components); ++index) {
    const int width = (shot.width - 1) / (index == 0 ? 1 : static_cast<int>(across)) + 1;
    const int height = (shot.height - 1) / (index == 0 ? 1 : static_cast<int>(down)) + 1;
    planes.push_back(draw({"gray", width, height},
                          [&](size_t, int x, int y) { return shot.pattern(index, x, y); }));
  }
  return planes;
}

void write_rgb(LibjpegObject<jpeg_compress_struct>& info, const Grid<float>& bytes) {
  for (int y = 0; y < bytes.height; ++y) {
    File row(&bytes.at(0, y), &bytes.at(0, y) + bytes.width);
    JSAMPROW start = row.data();
    jpeg_write_scanlines(&info, &start, 1);
  }
}

void write_planes(LibjpegObject<jpeg_compress_struct>& info, const std::vector<Picture>& planes) {
  std::array<JSAMPARRAY, 3> bands{};
  for (size_t index = 0; index < planes.size(); ++index)
    bands[index] = info.make_band(info.comp_info[index]);
  for (int band = 0; info.next_scanline < info.image_height; ++band) {
    for (size_t index = 0; index < planes.size(); ++index) {
      const Grid<float>& plane = planes[index].channels[0];
      const int rows = info.comp_info[index].v_samp_factor * DCTSIZE;
      for (int y = 0; y < rows; ++y) {
        for (int x = 0; x < (plane.width + 7) / 8 * 8; ++x)
          bands[index][y][x] = static_cast<JSAMPLE>(
              plane.at(std::min(x, plane.width - 1), std::min(band * rows + y, plane.height - 1)));
      }
    }
    jpeg_write_raw_data(&info, bands.data(), info.max_v_samp_factor * DCTSIZE);
  }
}

gs::jpeg::encode::Job job_for_steps(const Shot& shot, const gpuscale_jpeg_encoding& given,
                                    bool as_on_device) {
  gs::jpeg::encode::Job job;
  for (int plane = 0; plane < GPUSCALE_MAX_PLANES; ++plane)
    job.source.planes[plane] = {static_cast<uint8_t*>(given.source->data[plane]),
                                given.source->pitch[plane]};
  job.source.on_device = job.is_output_pinned = as_on_device;
  job.width = shot.width;
  job.height = shot.height;
  job.rgb_pixel_bytes = shot.rgb_pixel_bytes;
  job.mcu = mcu_of(shot);
  job.quality = shot.quality;
  job.coding = shot.coding;
  job.segments = gs::jpeg::encode::metadata_segments(shot.exif, {}, shot.icc_profile);
  job.output = {static_cast<uint8_t*>(given.output), given.capacity};
  return job;
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Shot& shot) {
  return out << format_of(shot) << ' ' << shot.width << 'x' << shot.height << ", sampling "
             << shot.sampling << ", quality " << shot.quality << ", coding " << shot.coding;
}

File libjpegs_file(const Shot& shot) {
  const auto [across, down, components] = mcu_of(shot);
  const bool is_rgb = shot.rgb_pixel_bytes != 0;
  const J_COLOR_SPACE space = components == 1 ? JCS_GRAYSCALE : JCS_YCbCr;
  FileDestination destination;
  LibjpegObject<jpeg_compress_struct> info;
  info.dest = &destination;
  info.image_width = shot.width;
  info.image_height = shot.height;
  info.input_components = is_rgb ? shot.rgb_pixel_bytes : static_cast<int>(components);
  info.in_color_space = !is_rgb ? space : shot.rgb_pixel_bytes == 3 ? JCS_RGB : JCS_EXT_RGBA;
  jpeg_set_defaults(&info);
  jpeg_set_colorspace(&info, space);
  jpeg_set_quality(&info, shot.quality, TRUE);
  info.comp_info[0].h_samp_factor = static_cast<int>(across);
  info.comp_info[0].v_samp_factor = static_cast<int>(down);
  info.raw_data_in = !is_rgb;
  info.optimize_coding = shot.coding == GPUSCALE_JPEG_OPTIMIZED;
  if (shot.coding == GPUSCALE_JPEG_PROGRESSIVE) jpeg_simple_progression(&info);
  jpeg_start_compress(&info, TRUE);
  if (!shot.exif.empty()) {
    File body = shot.exif;
    body.insert(body.begin(), {'E', 'x', 'i', 'f', 0, 0});
    jpeg_write_marker(&info, JPEG_APP0 + 1, body.data(), body.size());
  }
  if (!shot.icc_profile.empty())
    jpeg_write_icc_profile(&info, shot.icc_profile.data(), shot.icc_profile.size());
  const std::vector<Picture> planes = planes_of(shot);
  is_rgb ? write_rgb(info, planes[0].channels[0]) : write_planes(info, planes);
  jpeg_finish_compress(&info);
  return destination.file();
}

EncodeBatch::EncodeBatch(std::vector<Shot> shots, gpuscale_memory memory)
    : shots_(std::move(shots)) {
  constexpr Layout kLayouts[] = {
      {}, kTight, {.offset = 3, .min_gap = 1, .pitch_multiple = 1}, {.bottom_up = true}, {}};
  for (const Shot& shot : shots_) {
    gpuscale_frame& frame = frames_.emplace_back(sized<gpuscale_frame>());
    frame.memory = memory;
    for (size_t index = 0; const Picture& plane : planes_of(shot)) {
      const Layout& layout = kLayouts[planes_.size() % std::size(kLayouts)];
      const gpuscale_frame& own = planes_.emplace_back(plane, memory, layout).frame();
      frame.data[index] = own.data[0];
      frame.pitch[index++] = own.pitch[0];
    }
    const size_t capacity = shot.capacity.value_or(size_t{6} * shot.width * shot.height +
                                                   shot.icc_profile.size() + 4096);
    jobs.push_back({sizeof(gpuscale_jpeg_encoding), &frame, format_of(shot), shot.width,
                    shot.height, shot.quality, shot.sampling, shot.coding,
                    outputs_.emplace_back(capacity + kGuardBytes, kGuard).data(), capacity,
                    shot.exif.data(), shot.exif.size(), nullptr, 0, shot.icc_profile.data(),
                    shot.icc_profile.size()});
  }
}

Encoded EncodeBatch::read(size_t job, const gpuscale_jpeg_outcome& outcome) const {
  const File& output = outputs_[job];
  if (std::ranges::count(FileView(output).last(kGuardBytes), kGuard) != kGuardBytes)
    throw std::runtime_error("the encoder wrote past its output");
  const FileView file = FileView(output).first(outcome.status == GPUSCALE_OK ? outcome.bytes : 0);
  return {static_cast<gpuscale_status>(outcome.status),
          outcome.message != nullptr ? outcome.message : "",
          outcome.bytes,
          {file.begin(), file.end()}};
}

std::vector<Encoded> encode_on(const Way& way, const std::vector<Shot>& shots) {
  const bool is_gpu = way.kind == Way::Kind::kGpu;
  const EncodeBatch batch(shots,
                          is_gpu && way.to_device ? GPUSCALE_MEMORY_DEVICE : GPUSCALE_MEMORY_HOST);
  std::vector<Encoded> files;
  if (way.kind == Way::Kind::kSteps) {
    std::vector<gs::jpeg::encode::Job> jobs;
    while (jobs.size() < shots.size())
      jobs.push_back(job_for_steps(shots[jobs.size()], batch.jobs[jobs.size()], way.to_device));
    gs::jpeg::run_on_host(jobs, way.steps);
    files.reserve(jobs.size());
    for (const auto& job : jobs)
      files.push_back(
          batch.read(files.size(), {0, job.status, job.path, job.message.c_str(), job.bytes}));
    return files;
  }
  JpegEncoder encoder(is_gpu ? shared_gpu() : shared_cpu(), {{"threads", "3"}});
  encoder.start(batch.jobs);
  const bool all_went_well = encoder.finish();
  while (files.size() < shots.size())
    files.push_back(batch.read(files.size(), encoder.outcome(files.size())));
  EXPECT_EQ(all_went_well,
            std::ranges::count(files, GPUSCALE_OK, &Encoded::status) == std::ssize(files));
  return files;
}

}  // namespace gpuscale::test
