#pragma once

#include <memory>

#include "jpeg/decoder.hpp"
#include "options/options.hpp"

namespace gs::cpu {

std::unique_ptr<jpeg::Decoder> make_jpeg_decoder(const Options& options);

}  // namespace gs::cpu
