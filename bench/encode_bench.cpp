// JPEG encoding, and the decoding of progressive files, on pictures that all differ.
#include "benchmarks.hpp"
#include "nvjpeg_encoder.hpp"
#include "photographs.hpp"
#include "report.hpp"
#include "stopwatch.hpp"

namespace gpuscale::bench {
namespace {

// The median of several rounds, after one that is not counted.
std::optional<double> microseconds_each(size_t count, const std::function<void()>& round) {
  constexpr double kEnough = 60;
  if (!round) return std::nullopt;
  round();
  std::vector<double> rounds;
  for (double spent = 0; spent < kEnough || rounds.size() < 3;)
    spent += rounds.emplace_back(milliseconds_of(round));
  return 1000 * median(rounds) / static_cast<double>(count);
}

void time_encodings(const Device& gpu, std::span<const RgbPicture> pictures, size_t batch,
                    gpuscale_jpeg_coding coding) {
  constexpr int kQuality = 85;
  const gpuscale_image& size = pictures[0].image;
  const size_t capacity = static_cast<size_t>(size.width) * size.height;
  std::vector<uint8_t> ordinary(capacity * pictures.size());
  const Buffer pinned(gpu, GPUSCALE_MEMORY_HOST, ordinary.size());
  const auto jobs_into = [&](void* memory) {
    std::vector<gpuscale_jpeg_encoding> jobs;
    for (const RgbPicture& picture : pictures)
      jobs.push_back(picture.encoding(
          kQuality, coding, {static_cast<uint8_t*>(memory) + capacity * jobs.size(), capacity}));
    return jobs;
  };
  JpegEncoder encoder(gpu);
  const Stream stream(gpu);
  const auto time_ours = [&](const std::vector<gpuscale_jpeg_encoding>& jobs) {
    return microseconds_each(jobs.size(), [&] {
      for (size_t first = 0; first < jobs.size(); first += batch) {
        encoder.start(std::span(jobs).subspan(first, batch), stream.handle());
        check(gpuscale_jpeg_encode_finish(encoder.get()));
      }
    });
  };
  std::optional<double> ours[2];
  std::optional<double> peer;
  for (const bool is_pinned : {false, true}) {
    const auto jobs = jobs_into(is_pinned ? pinned.data() : ordinary.data());
    ours[is_pinned ? 1 : 0] = time_ours(jobs);
    for (const int threads : batch == 1 ? std::vector{1} : std::vector{1, 4, 16}) {
      const auto time = microseconds_each(jobs.size(), nvjpeg_encoding(jobs, threads));
      if (!peer || time < peer) peer = time;
    }
  }
  print_row({std::to_string(size.width) + 'x' + std::to_string(size.height), std::to_string(batch),
             coding == GPUSCALE_JPEG_STANDARD ? "standard" : "optimised", figure(ours[0]),
             figure(ours[1]), figure(peer), figure(ratio(peer, std::min(ours[0], ours[1])))});
}

std::vector<std::vector<uint8_t>> make_progressive_files(const Device& gpu,
                                                         Photographs& photographs) {
  constexpr size_t kFiles = 256;
  test::Random random(2);
  JpegEncoder encoder(gpu);
  std::vector<std::vector<uint8_t>> files(kFiles);
  for (std::vector<uint8_t>& file : files) {
    const RgbPicture picture = photographs.next(random.between(440, 560), random.between(330, 420));
    file.resize(size_t{1} << 20);
    file.resize(
        encoder.encode(picture.encoding(random.between(80, 95), GPUSCALE_JPEG_PROGRESSIVE, file)));
  }
  return files;
}

std::pair<double, int32_t> time_decoding(const Device& device,
                                         std::span<const std::vector<uint8_t>> files) {
  const gpuscale_memory memory =
      device.context() != nullptr ? GPUSCALE_MEMORY_DEVICE : GPUSCALE_MEMORY_HOST;
  std::vector<gpuscale_frame> frames(files.size());
  std::vector<Buffer> buffers;
  std::vector<gpuscale_jpeg_job> jobs;
  for (const std::vector<uint8_t>& file : files) {
    const gpuscale_jpeg_info info = read_jpeg_header(file);
    gpuscale_frame& frame = frames[jobs.size()];
    buffers.emplace_back(device, memory, make_image("rgb24", info.width, info.height), frame);
    jobs.push_back(make_jpeg_job(file, GPUSCALE_JPEG_RGB24, frame));
  }
  JpegDecoder decoder(device);
  const auto time = microseconds_each(jobs.size(), [&] {
    decoder.start(jobs);
    check(gpuscale_jpeg_finish(decoder.get()));
  });
  return {time.value_or(0), decoder.outcome(0).path};
}

}  // namespace

void time_jpeg_encoding(const std::vector<std::string>& paths) {
  const Device gpu(Options{{"backend", "cuda"}});
  Photographs photographs(gpu, paths);
  print_heading(std::string(list_gpus().front().name) + ", microseconds an image",
                {"Size", "Batch", "Tables", "gpuscale", "To pinned memory", "nvJPEG's best",
                 "nvJPEG / gpuscale"});
  for (const auto& [width, height, count] :
       {std::array{512, 384, 256}, {1920, 1080, 128}, {4032, 3024, 32}}) {
    std::vector<RgbPicture> pictures;
    while (std::ssize(pictures) < count) pictures.push_back(photographs.next(width, height));
    Event made(gpu);
    made.record(nullptr);
    made.wait();
    for (const gpuscale_jpeg_coding coding : {GPUSCALE_JPEG_STANDARD, GPUSCALE_JPEG_OPTIMIZED}) {
      time_encodings(gpu, std::span(pictures).first(12), 1, coding);
      time_encodings(gpu, pictures, count, coding);
    }
  }
}

void time_progressive_decoding(const std::vector<std::string>& paths) {
  const Device gpu(Options{{"backend", "cuda"}});
  const Device cpu(Options{{"backend", "cpu"}});
  Photographs photographs(gpu, paths);
  const auto files = make_progressive_files(gpu, photographs);
  size_t bytes = 0;
  for (const auto& file : files) bytes += file.size();
  print_heading(std::string(list_gpus().front().name) + ", microseconds an image of " +
                    std::to_string(bytes / files.size() / 1000) + " kB",
                {"Batch", "Path", "gpuscale",
                 "libjpeg-turbo on " + std::to_string(gpuscale_core_count()) + " cores",
                 "libjpeg-turbo / gpuscale"});
  for (const size_t batch : {1, 16, 32, 256}) {
    const auto [ours, path] = time_decoding(gpu, std::span(files).first(batch));
    const double peer = time_decoding(cpu, std::span(files).first(batch)).first;
    print_row({std::to_string(batch), path == GPUSCALE_JPEG_PATH_GPU ? "GPU" : "hybrid",
               figure(ours), figure(peer), figure(peer / ours)});
  }
}

}  // namespace gpuscale::bench
