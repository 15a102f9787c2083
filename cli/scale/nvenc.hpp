#pragma once

#include "scale/output_spec.hpp"

namespace gpuscale::cli {

// Changes the spec to NVENC, fed with device frames, if that opens for its size and format.
// Throws if it does not and the spec names it. `cuda_device` is null on the CPU.
void use_nvenc_if_possible(OutputSpec& spec, const EncoderSettings& settings,
                           AVBufferRef* cuda_device);

}  // namespace gpuscale::cli
