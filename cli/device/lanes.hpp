// What runs a Gatherer's batches, each on a stream of its own.
#pragma once

#include <gpuscale/gpuscale.hpp>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace gpuscale::cli {

struct JpegOutcome {
  gpuscale_status status = GPUSCALE_OK;
  int32_t path = 0;
  std::string message;
  size_t bytes = 0;
};

template <class Coder, class CodersJob>
class JpegLane {
 public:
  using Job = CodersJob;
  using Outcome = JpegOutcome;

  JpegLane(const Device& device, const Options& options)
      : stream_(device), coder_(device, options) {}

  std::vector<Outcome> run(std::span<const Job> jobs) {
    coder_.start(jobs, stream_.handle());
    static_cast<void>(coder_.finish());  // each job has its own outcome
    std::vector<Outcome> outcomes;
    while (outcomes.size() < jobs.size()) {
      const gpuscale_jpeg_outcome outcome = coder_.outcome(outcomes.size());
      outcomes.push_back({static_cast<gpuscale_status>(outcome.status), outcome.path,
                          outcome.message != nullptr ? outcome.message : "", outcome.bytes});
    }
    return outcomes;
  }

 private:
  Stream stream_;
  Coder coder_;
};

using DecodingLane = JpegLane<JpegDecoder, gpuscale_jpeg_job>;
using EncodingLane = JpegLane<JpegEncoder, gpuscale_jpeg_encoding>;

class ScalingLane {
 public:
  using Job = gpuscale_run_job;
  using Outcome = std::monostate;

  ScalingLane(const Device& device, const Options& /*options*/) : stream_(device), done_(device) {}

  std::vector<Outcome> run(std::span<const Job> jobs) {
    run_batch(jobs, stream_.handle());
    done_.record(stream_.handle());
    done_.wait();
    return std::vector<Outcome>(jobs.size());
  }

 private:
  Stream stream_;
  Event done_;
};

}  // namespace gpuscale::cli
