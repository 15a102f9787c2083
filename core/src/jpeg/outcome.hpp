#pragma once

#include <gpuscale/gpuscale.h>

#include <string>

#include "base/error.hpp"

namespace gs::jpeg {

// How one job of a batch has gone.
struct Outcome {
  gpuscale_jpeg_path path = GPUSCALE_JPEG_PATH_CPU;
  gpuscale_status status = GPUSCALE_OK;
  std::string message;

  bool has_failed() const { return status != GPUSCALE_OK; }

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

}  // namespace gs::jpeg
