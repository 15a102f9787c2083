// The files and the frames that every JPEG decoder is timed with.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <gpuscale/gpuscale.hpp>

#include "support/cuda.hpp"

namespace gpuscale::bench {

// Queues one batch. Empty if the decoder cannot take the file.
using BatchDecode = std::function<void()>;

// Copies of one file in ordinary host memory, and an RGB frame in device memory for each.
struct JpegRig {
  JpegRig(const std::vector<uint8_t>& file, int batch);

  // From the call until the stream is idle, for one image: the median of several batches.
  std::optional<double> microseconds_per_image(const BatchDecode& decode) const;

  std::vector<std::vector<uint8_t>> files;
  std::vector<gpuscale_frame> frames;
  test::cuda::Memory memory;
  test::cuda::Stream stream = test::cuda::make_stream();
};

enum class NvjpegBackend { kEngines, kCuda };

// It keeps a reference to the rig.
BatchDecode nvjpeg_contender(const JpegRig& rig, NvjpegBackend backend);

}  // namespace gpuscale::bench
