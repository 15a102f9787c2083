#include <filesystem>

#include "benchmarks.hpp"
#include "files.hpp"
#include "jpeg_rig.hpp"
#include "memory_watch.hpp"
#include "rig.hpp"

namespace gpuscale::bench {
namespace {

std::string label_of(const std::string& path) {
  const gpuscale_jpeg_info info = read_jpeg_header(read_file(path));
  return std::filesystem::path(path).stem().string() + " " + std::to_string(info.width) + "x" +
         std::to_string(info.height);
}

std::optional<double> time_ours(const Device& device, const JpegRig& rig, const char* threads) {
  JpegDecoder decoder(device, {{"threads", threads}});
  std::vector<gpuscale_jpeg_job> jobs;
  jobs.reserve(rig.files.size());
  for (size_t index = 0; index < rig.files.size(); ++index)
    jobs.push_back(make_jpeg_job(rig.files[index], GPUSCALE_JPEG_RGB24, rig.frames[index]));
  return rig.microseconds_per_image([&] {
    decoder.start(jobs, rig.stream.get());
    test::cuda::wait_for(rig.stream.get());  // the same wait as the peer gets
    check(gpuscale_jpeg_finish(decoder.get()));
  });
}

std::optional<double> time_nvjpeg(const JpegRig& rig, NvjpegBackend backend) {
  try {
    return rig.microseconds_per_image(nvjpeg_contender(rig, backend));
  } catch (const std::runtime_error& refusal) {
    std::cerr << refusal.what() << '\n';
    return std::nullopt;
  }
}

void time_file(const Device& device, const std::string& path, int batch, bool peers) {
  const JpegRig rig(read_file(path), batch);
  const auto ours = time_ours(device, rig, "0");
  const auto one_thread = time_ours(device, rig, "1");
  const auto engines = peers ? time_nvjpeg(rig, NvjpegBackend::kEngines) : std::nullopt;
  const auto cuda = peers ? time_nvjpeg(rig, NvjpegBackend::kCuda) : std::nullopt;
  const auto best = engines && cuda ? std::min(engines, cuda) : std::max(engines, cuda);
  print_row({label_of(path), std::to_string(batch), figure(ours), figure(one_thread),
             figure(engines), figure(cuda), figure(ratio(best, ours)),
             figure(ratio(best, one_thread))});
}

}  // namespace

void time_jpeg(const std::vector<std::string>& paths, const std::vector<int>& batches, bool peers) {
  const Device device(Options{{"backend", "cuda"}});
  print_heading(std::string(list_gpus().front().name) + ", microseconds an image",
                {"File", "Batch", "gpuscale", "`threads=1`", "nvJPEG, engines", "nvJPEG, CUDA",
                 "Best nvJPEG / gpuscale", "The same, `threads=1`"});
  for (const int batch : batches) {
    for (const std::string& path : paths) time_file(device, path, batch, peers);
  }
}

void watch_jpeg_memory(const std::string& path, int decodes) {
  const JpegRig rig(read_file(path), 1);
  JpegDecoder decoder(Device(Options{{"backend", "cuda"}}));
  const std::span<const uint8_t> whole = rig.files[0];
  int done = 0;
  watch_memory(
      label_of(path) + ", every third cut short", decodes,
      [&] {
        const bool is_cut = ++done % 3 == 0;
        const auto job =
            make_jpeg_job(is_cut ? whole.first(done * size_t{7919} % (whole.size() / 2)) : whole,
                          GPUSCALE_JPEG_RGB24, rig.frames[0]);
        decoder.start({&job, 1}, rig.stream.get());
        if (decoder.finish() == is_cut) throw std::runtime_error("a decode ended wrongly");
      },
      device_mebibytes);
}

}  // namespace gpuscale::bench
