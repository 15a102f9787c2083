// Completes the user's options with what the output's type needs, so that one plan does it all.
#pragma once

#include "av.hpp"
#include "container.hpp"
#include "typed_options.hpp"

namespace gpuscale::cli {

// Throws UsageError for a format or a tag that the output's type cannot have.
void check_options_suit(const Container& container, const TypedOptions& typed);

// `stream_layout` is what software decodes the input to, so that a file comes out the same whether
// or not NVDEC decoded `first`. The result names a format. Warns of what will be lost.
TypedOptions complete_options(const Container& container, TypedOptions typed, const AVFrame& first,
                              AVPixelFormat stream_layout);

// Whether the output is RGB at the frame's own size, with the frame's own tags believed.
bool only_converts_to_rgb(const Container& container, TypedOptions typed, const AVFrame& frame);

}  // namespace gpuscale::cli
