// What the API asks of a back end's JPEG decoder.
#pragma once

#include <string>

#include "jpeg/header.hpp"

namespace gs::jpeg {

struct Job {
  Bytes file;
  Header header;
  gpuscale_jpeg_pixels pixels = GPUSCALE_JPEG_RGB24;
  Frame output;

  gpuscale_jpeg_path path = GPUSCALE_JPEG_PATH_CPU;
  gpuscale_status status = GPUSCALE_OK;
  std::string message;

  bool has_failed() const { return status != GPUSCALE_OK; }
  std::vector<PlaneShape> shapes() const { return header.shapes(pixels); }

  // What `work` throws fails this job alone.
  template <class Work>
  void attempt(const Work& work) {
    try {
      work();
    } catch (...) {
      fail(current_failure());
    }
  }

  void fail(Failure failure) noexcept {
    status = failure.status;
    try {
      message = failure.message;
    } catch (const std::bad_alloc&) {
      message.clear();
    }
  }
};

class Decoder {
 public:
  virtual ~Decoder() = default;

  // The jobs stay until finish() returns. Those that have failed already are passed over.
  virtual void start(std::span<Job> jobs, CUstream_st* stream) = 0;
  virtual void finish() = 0;
};

}  // namespace gs::jpeg
