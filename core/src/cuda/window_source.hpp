// Points a kernel's windows at the planes of one frame.
#pragma once

#include <span>

#include "cuda/kernels/tensor_params.hpp"

namespace gs::cuda {

struct WindowSource {
  int plane = 0;
  int rows = 0;
};

// `may_map` allows the copy engine, which then takes all the windows or none.
void attach_windows(std::span<const WindowSource> sources, const Frame& frame, bool may_map,
                    Window* windows);

}  // namespace gs::cuda
