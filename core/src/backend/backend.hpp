// What the API asks of a back end.
#pragma once

#include <gpuscale/gpuscale.h>

#include <memory>
#include <span>
#include <string>

#include "backend/host_services.hpp"
#include "plan/blend.hpp"
#include "plan/plan.hpp"

namespace gs {

namespace jpeg {
class Decoder;
namespace encode {
class Encoder;
}  // namespace encode
}  // namespace jpeg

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
  virtual void run(const Frame& source, const Frame& output, const RunValues& values,
                   CUstream_st* stream) const = 0;

  // Null on the CPU.
  virtual CUctx_st* context() const { return nullptr; }

  // Up to kMaxRunsAtOnce, in any order. Their runners all have this one's context.
  virtual void run_all(std::span<const Run> runs, CUstream_st* stream) const {
    for (const Run& each : runs) each.runner->run(each.source, each.output, {}, stream);
  }
};

// What a back end keeps for all the pictures of a batch that have one specimen.
class BatchKind {
 public:
  virtual ~BatchKind() = default;
};

struct BatchItem {
  const BatchKind* kind = nullptr;
  Recipe recipe;
  Frame source;
  Frame output;
};

// What it makes may outlive it.
class Backend : public HostServices {
 public:
  virtual CUctx_st* context() const = 0;  // null on the CPU

  virtual std::unique_ptr<Runner> prepare(Plan plan, PathChoice path) const = 0;

  // Null if such pictures need a plan each.
  virtual std::unique_ptr<BatchKind> prepare_batch(const Plan& specimen) const = 0;

  // The kinds are this back end's own, and the frames are in its own memory.
  virtual void run_batch(std::span<const BatchItem> items, CUstream_st* stream) const = 0;

  // The frames are in this back end's own memory, and the blend is not empty.
  virtual void blend(const Blend& blend, CUstream_st* stream) const = 0;

  // Whether work on the stream goes into a CUDA graph.
  virtual bool is_capturing(CUstream_st* /*stream*/) const { return false; }

  // Lets new plans have the memory of dropped ones. It would spoil a capture.
  virtual void reclaim_memory() const {}

  virtual std::unique_ptr<jpeg::Decoder> make_jpeg_decoder(const Options& options) const = 0;
  virtual std::unique_ptr<jpeg::encode::Encoder> make_jpeg_encoder(
      const Options& options) const = 0;
};

}  // namespace gs
