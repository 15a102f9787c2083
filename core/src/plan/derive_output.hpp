#pragma once

#include "image/image.hpp"
#include "options/options.hpp"

namespace gs {

// Each of these takes a source whose tags the options have already overridden.

// The picture that the options ask for.
Image derive_output(Image source, const Options& options);

gpuscale_fields derive_fields(const Image& source, const Options& options);

}  // namespace gs
