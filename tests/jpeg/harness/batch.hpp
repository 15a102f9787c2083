// Files to decode together, each with a guarded output.
#pragma once

#include <gtest/gtest.h>

#include <gpuscale/gpuscale.hpp>
#include <string>

#include "jpeg/harness/encoder.hpp"
#include "support/frame_buffer.hpp"

namespace gpuscale::test {

struct Sample {
  Sample(std::string label, File bytes, gpuscale_jpeg_path path_on_gpu = GPUSCALE_JPEG_PATH_GPU)
      : name(std::move(label)), file(std::move(bytes)), path(path_on_gpu) {}
  explicit Sample(const Recipe& recipe, const std::string& label = "");

  std::string name;
  File file;
  gpuscale_jpeg_path path;
  gpuscale_jpeg_pixels pixels = GPUSCALE_JPEG_RGB24;
};

using Samples = std::vector<Sample>;

// Each sample as RGB24, RGB0 and planes.
Samples in_every_form(const Samples& samples);

// One for each path, and for each step that only some files need.
Samples mixed_samples();

struct Result {
  gpuscale_status status = GPUSCALE_OK;
  gpuscale_jpeg_path path = GPUSCALE_JPEG_PATH_CPU;
  std::string message;
  Planes planes;
};

testing::AssertionResult same_planes(const Planes& actual, const Planes& expected);

// For a progressive file, whose path follows the size of its batch.
constexpr gpuscale_jpeg_path kGpuOrHybrid{};

// Decoded on `path` without complaint, to libjpeg's very bits.
testing::AssertionResult is_exact(const Result& result, const Sample& sample,
                                  gpuscale_jpeg_path path);

class Batch {
 public:
  // The outputs take turns at aligned, tight, odd and bottom-up layouts.
  Batch(Samples samples, gpuscale_memory memory);

  const Samples& samples() const { return samples_; }
  std::span<const gpuscale_jpeg_job> jobs() const { return jobs_; }

  // Throws if a byte round the picture has changed.
  Planes read(size_t job) const;

  // Of the batch that `decoder` has finished.
  std::vector<Result> results(const JpegDecoder& decoder) const;

  // Between device batches of the same samples.
  void enqueue_copy_from(const Batch& other, CUstream_st* stream);

 private:
  struct Output {
    std::vector<FrameBuffer> planes;
    gpuscale_frame frame = sized<gpuscale_frame>();
  };

  Samples samples_;
  std::vector<Output> outputs_;
  std::vector<gpuscale_jpeg_job> jobs_;
};

}  // namespace gpuscale::test
