// What the API asks of a back end.
#pragma once

#include <gpuscale/gpuscale.h>

#include <memory>
#include <span>
#include <string>

#include "plan/plan.hpp"

namespace gs {

namespace jpeg {
class Decoder;
}  // namespace jpeg

namespace cuda {
struct BatchForm;
}  // namespace cuda

class Runner;

struct Run {
  const Runner* runner = nullptr;
  Frame source;
  Frame output;
};

constexpr size_t kMaxRunsAtOnce = 256;

// A plan made ready for one device. Any number of threads may run it at once.
class Runner {
 public:
  virtual ~Runner() = default;
  virtual gpuscale_path path() const = 0;
  virtual std::string text() const = 0;
  virtual void run(const Frame& source, const Frame& output, CUstream_st* stream) const = 0;

  // Null on the CPU.
  virtual CUctx_st* context() const { return nullptr; }

  // Up to kMaxRunsAtOnce, in any order. Their runners all have this one's context.
  virtual void run_all(std::span<const Run> runs, CUstream_st* stream) const {
    for (const Run& each : runs) each.runner->run(each.source, each.output, stream);
  }

  // Null unless its work can share a launch with others'.
  virtual const cuda::BatchForm* batch_form() const { return nullptr; }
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
