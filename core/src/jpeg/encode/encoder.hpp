// What the API asks of a back end's JPEG encoder.
#pragma once

#include <span>
#include <vector>

#include "jpeg/encode/steps/work.hpp"
#include "jpeg/outcome.hpp"
#include "jpeg/segments.hpp"

namespace gs::jpeg::encode {

struct Job : Outcome {
  Frame source;
  int width = 0;
  int height = 0;
  int rgb_pixel_bytes = 0;  // 0 for planes
  McuShape mcu;
  int quality = 0;
  gpuscale_jpeg_coding coding = GPUSCALE_JPEG_STANDARD;
  std::vector<uint8_t> segments;  // of the metadata, with their markers

  std::span<uint8_t> output;
  bool is_output_pinned = false;
  size_t bytes = 0;  // of the whole file, once that is known

  uint32_t mcus_across() const { return ceil_div<uint32_t>(width, kBlockSide * mcu.across); }
  uint32_t mcus_down() const { return ceil_div<uint32_t>(height, kBlockSide * mcu.down); }
  uint32_t blocks() const { return mcus_across() * mcus_down() * mcu.blocks(); }

  std::vector<PlaneShape> component_shapes() const;
  std::vector<PlaneShape> source_shapes() const;

  // Throws GPUSCALE_ERROR_TOO_LARGE if the output has no room for it.
  void set_size(size_t file_bytes);
};

class Encoder {
 public:
  virtual ~Encoder() = default;

  // The jobs stay until finish() returns. Those that have failed already are passed over.
  virtual void start(std::span<Job> jobs, CUstream_st* stream) = 0;
  virtual void finish() = 0;
};

}  // namespace gs::jpeg::encode
