#pragma once

#include <memory>

#include "cuda/runtime/gpu.hpp"
#include "jpeg/encode/encoder.hpp"
#include "options/options.hpp"

namespace gs::cuda {

std::unique_ptr<jpeg::encode::Encoder> make_jpeg_encoder(std::shared_ptr<const Gpu> gpu,
                                                         const Options& options);

}  // namespace gs::cuda
