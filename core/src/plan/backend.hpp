// What the API asks of a back end.
#pragma once

#include <gpuscale/gpuscale.h>

#include <memory>
#include <string>

#include "plan/plan.hpp"

namespace gs {

namespace jpeg {
class Decoder;
}  // namespace jpeg

// A plan made ready for one device. Any number of threads may run it at once.
class Runner {
 public:
  virtual ~Runner() = default;
  virtual gpuscale_path path() const = 0;
  virtual std::string text() const = 0;
  virtual void run(const Frame& source, const Frame& output, CUstream_st* stream) const = 0;
};

// A runner or a decoder may outlive the back end that made it.
class Backend {
 public:
  virtual ~Backend() = default;
  virtual CUctx_st* context() const = 0;  // null on the CPU
  virtual std::unique_ptr<Runner> prepare(Plan plan, PathChoice path) const = 0;
  virtual std::unique_ptr<jpeg::Decoder> make_jpeg_decoder(const Options& options) const = 0;
};

}  // namespace gs
