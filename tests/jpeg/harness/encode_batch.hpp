// Pictures to encode together, each with a guarded output, and libjpeg's files of them.
#pragma once

#include <deque>

#include "jpeg/harness/ways.hpp"

namespace gpuscale::test {

struct Shot {
  int width = 45;
  int height = 37;
  int rgb_pixel_bytes = 3;  // 0 for planes
  gpuscale_jpeg_sampling sampling = GPUSCALE_JPEG_420;
  int quality = 85;
  gpuscale_jpeg_coding coding = GPUSCALE_JPEG_STANDARD;
  Pattern pattern = scene_pattern();
  File exif = {};
  File icc_profile = {};
  std::optional<size_t> capacity = {};  // ample if it is empty
};

std::ostream& operator<<(std::ostream& out, const Shot& shot);

File libjpegs_file(const Shot& shot);

struct Encoded {
  gpuscale_status status = GPUSCALE_OK;
  std::string message;
  size_t bytes = 0;
  File file;
};

class EncodeBatch {
 public:
  // The sources take turns at aligned, tight, odd and bottom-up layouts.
  EncodeBatch(std::vector<Shot> shots, gpuscale_memory memory);

  // Throws if a byte past the output's capacity has changed.
  Encoded read(size_t job, const gpuscale_jpeg_outcome& outcome) const;

  std::vector<gpuscale_jpeg_encoding> jobs;

 private:
  std::vector<Shot> shots_;
  std::deque<FrameBuffer> planes_;
  std::deque<gpuscale_frame> frames_;
  std::vector<File> outputs_;
};

std::vector<Encoded> encode_on(const Way& way, const std::vector<Shot>& shots);

}  // namespace gpuscale::test
