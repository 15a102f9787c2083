#pragma once

#include "base/av.hpp"
#include "base/typed_options.hpp"

namespace gpuscale::cli {

// Whether the frame has a display matrix that is made of quarter turns and flips, and the core can
// apply it.
bool can_turn_upright(const TypedOptions& typed, const AVFrame& frame);

// Makes the plan apply the frame's display matrix, which the caller then removes. `crop`, `rotate`
// and `flip` refer to the upright picture, and this restates them for the stored one.
TypedOptions with_upright_turns(TypedOptions typed, const AVFrame& frame);

// `rotate` and `flip` refer to the picture as it is shown, but the core turns it as it is stored,
// and the frame's display matrix is then applied as before. This restates them for the core.
TypedOptions with_stored_turns(TypedOptions typed, const AVFrame& frame);

}  // namespace gpuscale::cli
