// Completes the user's options with what the output's type needs, so that one plan does it all.
#pragma once

#include "base/av.hpp"
#include "base/options.hpp"
#include "write/container.hpp"

namespace gpuscale::cli {

bool is_hdr(const gpuscale_image& picture);

// Throws UsageError for a format or a tag that the output's type cannot have.
void check_options_suit(const Container& container, const Options& options);

// The container with its encoder for HDR, if the output will be that.
Container suit_encoder(const Container& container, const Options& options,
                       const gpuscale_image& source);

// The result names a format, as near to `stream_layout` as suits the type.
Options complete_options(const Container& container, Options options, const gpuscale_image& source,
                         AVPixelFormat stream_layout, bool is_lossless, const Warn& warn);

}  // namespace gpuscale::cli
