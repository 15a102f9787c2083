#pragma once

#include <memory>

#include "cuda/runtime/gpu.hpp"
#include "jpeg/decoder.hpp"
#include "options/options.hpp"

namespace gs::cuda {

std::unique_ptr<jpeg::Decoder> make_jpeg_decoder(std::shared_ptr<const Gpu> gpu,
                                                 const Options& options);

}  // namespace gs::cuda
