#pragma once

#include <gpuscale/gpuscale.h>

#include "colour/decoding.hpp"
#include "colour/matrix3.hpp"

namespace gs {

// One frame's metadata, as the colour operations take it.
struct DolbyVision {
  // Throws for metadata that cannot be applied.
  explicit DolbyVision(const gpuscale_dolby_vision& given);

  Reshaping reshaping{};
  Matrix3 to_bt2020{};  // from the light of the reshaped signals
};

}  // namespace gs
