// The lines of --explain.
#pragma once

#include <string>

#include "read/video_reader.hpp"
#include "scale/scaler.hpp"

namespace gpuscale::cli {

std::string explain_source(const VideoReader& reader, const SharedDevice& device,
                           const AVFrame& frame);

// For a scaler that has just scaled `source`.
std::string explain_rung(const Scaler& scaler, const SharedDevice& device, const AVFrame& source);

}  // namespace gpuscale::cli
