// Each contender keeps a reference to the rig.
#pragma once

#include <string>
#include <utility>

#include "rig.hpp"
#include "support/source_light.hpp"

namespace gpuscale::bench {

// The library's own call. It keeps a reference to the plan too.
inline Contender our_contender(const Rig& rig, const Plan& plan) {
  return [&, values = test::run_values_for(rig.job.source)](int buffer) {
    plan.run_with(rig.sources[buffer], rig.outputs[buffer], values, rig.stream.get());
  };
}

enum class CopyLaunch {
  kPlain,
  kOverlapped  // starts while the previous copy ends, as gpuscale's kernels do
};

// A kernel that reads and writes this many bytes in all.
Contender copy_contender(size_t bytes, cudaStream_t stream, CopyLaunch launch);

inline Contender copy_contender(const Rig& rig, CopyLaunch launch) {
  return copy_contender(rig.moved_bytes(), rig.stream.get(), launch);
}

// A libavfilter graph, such as "scale_cuda=1280:720", on CUDA frames.
Contender filter_contender(const Rig& rig, const std::string& filter);

// The same, untimed: from the rig's first source to its first output.
void filter_once(const Rig& rig, const std::string& filter);

Contender npp_contender(const Rig& rig);

// One of the pictures of a batch.
struct BatchMember {
  explicit BatchMember(Job its_job)
      : job(std::move(its_job)), source(job.source, 1), output(job.output, 1) {}

  Job job;
  FrameRing source;
  FrameRing output;
};

// NPP's batched resize of RGB24, which has nothing sharper than cubic, and writes only RGB24.
Contender npp_batch_contender(const std::vector<BatchMember>& members, cudaStream_t stream);

}  // namespace gpuscale::bench
