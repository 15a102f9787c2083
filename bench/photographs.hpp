// Pictures that all differ, cut from a few photographs.
#pragma once

#include <gpuscale/gpuscale.hpp>
#include <string>
#include <vector>

#include "files.hpp"
#include "support/patterns.hpp"

namespace gpuscale::bench {

// In device memory.
struct RgbPicture {
  RgbPicture(const Device& gpu, int width, int height)
      : image(make_image("rgb24", width, height)),
        memory(gpu, GPUSCALE_MEMORY_DEVICE, image, frame) {}

  // It refers to this picture and to the output.
  [[nodiscard]] gpuscale_jpeg_encoding encoding(int quality, gpuscale_jpeg_coding coding,
                                                std::span<uint8_t> output) const {
    auto job = sized<gpuscale_jpeg_encoding>();
    job.source = &frame;
    job.format = image.format;
    job.width = image.width;
    job.height = image.height;
    job.quality = quality;
    job.coding = coding;
    job.output = output.data();
    job.capacity = output.size();
    return job;
  }

  gpuscale_image image;
  gpuscale_frame frame{};
  Buffer memory;
};

class Photographs {
 public:
  Photographs(const Device& gpu, const std::vector<std::string>& jpegs) : gpu_(gpu) {
    JpegDecoder decoder(gpu);
    for (const std::string& path : jpegs) {
      const std::vector<uint8_t> file = read_file(path);
      const gpuscale_jpeg_info info = read_jpeg_header(file);
      const RgbPicture& whole = whole_.emplace_back(gpu, info.width, info.height);
      decoder.decode(make_jpeg_job(file, GPUSCALE_JPEG_RGB24, whole.frame));
    }
  }

  // From the next photograph, with a little cut off its edges. The work is on the default stream.
  RgbPicture next(int width, int height) {
    const RgbPicture& whole = whole_[turn_++ % whole_.size()];
    const double left = whole.image.width * random_.fraction() / 8;
    const double top = whole.image.height * random_.fraction() / 8;
    Options options{{"fit", "cover"}};
    options.set_numbers("crop",
                        {whole.image.width - left - 1, whole.image.height - top - 1, left, top});
    RgbPicture picture(gpu_, width, height);
    gpu_.convert(whole.image, whole.frame, picture.image, picture.frame, options);
    return picture;
  }

 private:
  const Device& gpu_;
  std::vector<RgbPicture> whole_;
  size_t turn_ = 0;
  test::Random random_{1};
};

}  // namespace gpuscale::bench
