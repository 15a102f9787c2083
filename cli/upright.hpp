#pragma once

#include "av.hpp"
#include "typed_options.hpp"

namespace gpuscale::cli {

// Makes the plan apply the frame's display matrix, which the caller then removes. `crop`, `rotate`
// and `flip` refer to the upright picture, and this restates them for the stored one.
TypedOptions with_upright_turns(TypedOptions typed, const AVFrame& frame);

}  // namespace gpuscale::cli
