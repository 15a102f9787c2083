// Describes source planes to TMA.
#pragma once

#include "cuda/tensor/params.hpp"

namespace gs::cuda {

// Whether TMA can take a window of this size at once.
bool fits_box(int pitch, int rows);

// Fills in the map of a window that is attached to a frame. False if its rows are not aligned for
// TMA.
bool encode_tensor_map(Window& window);

}  // namespace gs::cuda
