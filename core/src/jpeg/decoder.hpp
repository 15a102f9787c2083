// What the API asks of a back end's JPEG decoder.
#pragma once

#include "jpeg/header.hpp"
#include "jpeg/outcome.hpp"

namespace gs::jpeg {

struct Job : Outcome {
  Bytes file;
  Header header;
  gpuscale_jpeg_pixels pixels = GPUSCALE_JPEG_RGB24;
  Frame output;

  std::vector<PlaneShape> shapes() const { return header.shapes(pixels); }
};

class Decoder {
 public:
  virtual ~Decoder() = default;

  // The jobs stay until finish() returns. Those that have failed already are passed over.
  virtual void start(std::span<Job> jobs, CUstream_st* stream) = 0;
  virtual void finish() = 0;
};

}  // namespace gs::jpeg
