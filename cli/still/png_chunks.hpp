// The chunks of PNG that libspng does not know: cICP, mDCV, cLLI and sTER.
#pragma once

#include <map>
#include <string>

#include "base/av.hpp"

namespace gpuscale::cli {

using PngChunks = std::map<std::string, std::string>;  // by type

PngChunks png_chunks_for(const AVFrame& frame);

// Returns whether they describe the colours.
bool attach_png_chunks(AVFrame& frame, const PngChunks& chunks);

}  // namespace gpuscale::cli
