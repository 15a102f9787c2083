#pragma once

#include <vector>

#include "scale/output_spec.hpp"

namespace gpuscale::cli {

// Changes each spec to NVENC, fed with device frames, if that opens for its size and format. Where
// the specs name NVENC it waits for sessions, and throws for any other refusal. `cuda_device` is
// null on the CPU.
void use_nvenc_if_possible(std::vector<OutputSpec>& specs, AVBufferRef* cuda_device,
                           const Warn& warn);

}  // namespace gpuscale::cli
