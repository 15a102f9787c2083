#pragma once

#include <gpuscale/gpuscale.hpp>

#include "host.hpp"

namespace gpuscale::vapoursynth {

// The library's options, from all arguments but the clip. `width` and `height` become `size`.
Options read_arguments(const Host& host, const VSMap* given, const VSVideoInfo& clip);

}  // namespace gpuscale::vapoursynth
