#pragma once

#include "image/image.hpp"
#include "plan/options.hpp"

namespace gs {

// The picture that the options ask for, given the source.
Image derive_output(const Image& source, const Options& options);

}  // namespace gs
