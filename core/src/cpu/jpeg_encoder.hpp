#pragma once

#include <memory>

#include "jpeg/encode/encoder.hpp"
#include "options/options.hpp"

namespace gs::cpu {

std::unique_ptr<jpeg::encode::Encoder> make_jpeg_encoder(const Options& options);

}  // namespace gs::cpu
