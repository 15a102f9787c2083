#pragma once

#include "base/av.hpp"
#include "base/options.hpp"

namespace gpuscale::cli {

// Divides a software frame's colours by its alpha. The result has the source's matrix, range and
// depth, so the job's options hold for it too.
Frame unpremultiply(const AVFrame& source, const Options& options, const Device& cpu);

}  // namespace gpuscale::cli
