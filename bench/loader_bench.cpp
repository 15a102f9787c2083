// A training loader's step, from JPEGs in host memory to a tensor of random crops on the GPU.
#include <cmath>

#include "benchmarks.hpp"
#include "files.hpp"
#include "report.hpp"
#include "stopwatch.hpp"
#include "support/cuda.hpp"
#include "support/patterns.hpp"

namespace gpuscale::bench {
namespace {

constexpr size_t kPictures = 256;
constexpr int kSide = 224;
constexpr int kRounds = 101;

// As torchvision's RandomResizedCrop draws them: 8 to 100% of the area, from 3:4 to 4:3.
void draw_crop(test::Random& random, gpuscale_convert_job& job) {
  const int width = job.source->width;
  const int height = job.source->height;
  const double area = (0.08 + 0.92 * random.fraction()) * width * height;
  const double ratio = std::pow(4.0 / 3, 2 * random.fraction() - 1);
  const int across = std::clamp(static_cast<int>(std::sqrt(area * ratio)), 1, width);
  const int down = std::clamp(static_cast<int>(std::sqrt(area / ratio)), 1, height);
  job.crop_width = across;
  job.crop_height = down;
  job.crop_left = random.between(0, width - across);
  job.crop_top = random.between(0, height - down);
  job.flip = random.one_in(2) ? GPUSCALE_FLIP_HORIZONTAL : 0;
}

size_t pitch_of(int width) { return (size_t{3} * width + 15) / 16 * 16; }

// Keeps only its buffers from one step to the next.
class Loader {
 public:
  explicit Loader(const std::vector<std::string>& paths) {
    size_t bytes = 0;
    while (files_.size() < kPictures) {
      files_.push_back(read_file(paths[files_.size() % paths.size()]));
      const gpuscale_jpeg_info info = read_jpeg_header(files_.back());
      bytes += pitch_of(info.width) * info.height;
    }
    pixels_ = test::cuda::allocate(bytes);
  }

  // `format` is the tensor's, or null to decode alone.
  void step(const char* format, const Options& options) {
    std::vector<gpuscale_image> images(kPictures);
    std::vector<gpuscale_frame> frames(kPictures);
    std::vector<gpuscale_jpeg_job> decodes(kPictures);
    uint8_t* next = pixels_.get();
    for (size_t index = 0; index < kPictures; ++index) {
      const gpuscale_jpeg_info info = read_jpeg_header(files_[index]);
      const auto pitch = static_cast<ptrdiff_t>(pitch_of(info.width));
      images[index] = make_image("rgb24", info.width, info.height);
      frames[index] = {sizeof(gpuscale_frame), {next}, {pitch}, GPUSCALE_MEMORY_DEVICE};
      decodes[index] = make_jpeg_job(files_[index], GPUSCALE_JPEG_RGB24, frames[index]);
      next += pitch * info.height;
    }
    decoder_.start(decodes, stream_.get());
    if (format != nullptr) scale(images, frames, make_image(format, kSide, kSide), options);
    test::cuda::wait_for(stream_.get());
    check(gpuscale_jpeg_finish(decoder_.get()));
  }

 private:
  void scale(const std::vector<gpuscale_image>& images, const std::vector<gpuscale_frame>& frames,
             const gpuscale_image& output, const Options& options) {
    const std::vector<gpuscale_plane_size> planes = plane_sizes(output);
    std::vector<gpuscale_frame> slots(kPictures,
                                      {sizeof(gpuscale_frame), {}, {}, GPUSCALE_MEMORY_DEVICE});
    std::vector<gpuscale_convert_job> jobs(kPictures);
    uint8_t* next = tensor_.get();
    for (size_t index = 0; index < kPictures; ++index) {
      for (size_t plane = 0; plane < planes.size(); ++plane) {
        slots[index].data[plane] = next;
        slots[index].pitch[plane] = static_cast<ptrdiff_t>(planes[plane].row_bytes);
        next += planes[plane].row_bytes * planes[plane].rows;
      }
      jobs[index] = make_convert_job(images[index], frames[index], output, slots[index]);
      draw_crop(random_, jobs[index]);
    }
    device_.convert_batch(jobs, options, stream_.get());
  }

  Device device_{Options{{"backend", "cuda"}}};
  JpegDecoder decoder_{device_};
  test::cuda::Stream stream_ = test::cuda::make_stream();
  test::Random random_{1};
  std::vector<std::vector<uint8_t>> files_;
  test::cuda::Memory pixels_;
  test::cuda::Memory tensor_ = test::cuda::allocate(kPictures * 3 * kSide * kSide * sizeof(float));
};

struct Variant {
  const char* label;
  const char* format;
  const char* kernel;
  std::vector<double> milliseconds{};
};

}  // namespace

void time_loader(const std::vector<std::string>& paths) {
  Loader loader(paths);
  Variant variants[] = {{"Decoding alone", nullptr, "bilinear"},
                        {"Bilinear, planar float32", "gbrpf32", "bilinear"},
                        {"Bilinear, packed bfloat16", "rgbbf16", "bilinear"},
                        {"Lanczos-3, planar float16", "gbrpf16", "lanczos3"}};
  // They take turns, so that a slow moment of the host falls on all alike.
  for (int round = 0; round < kRounds; ++round) {
    for (Variant& variant : variants) {
      const Options options{{"kernel", variant.kernel},
                            {"channel_scale", "4.367,4.464,4.444"},
                            {"channel_offset", "-2.118,-2.036,-1.804"}};
      variant.milliseconds.push_back(
          milliseconds_of([&] { loader.step(variant.format, options); }));
    }
  }
  print_heading(std::string(list_gpus().front().name) + ", " + std::to_string(kPictures) + " JPEGs",
                {"Step", "Milliseconds", "Images a second", "Time / decoding's"});
  for (const Variant& variant : variants) {
    const double time = median(variant.milliseconds);
    print_row({variant.label, figure(time, 2), figure(1000 * kPictures / time, 0),
               figure(time / median(variants[0].milliseconds), 2)});
  }
}

}  // namespace gpuscale::bench
