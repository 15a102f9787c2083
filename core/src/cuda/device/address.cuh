#pragma once

#include <cstdint>

#include "base/inline.hpp"

namespace gs::cuda {

// top + rows * pitch. Written any other way, it takes three instructions or more instead of one.
template <class Byte>
GS_INLINE Byte* rows_below(Byte* top, int rows, int pitch) {
  asm("{ .reg .b32 low, high; mov.b64 {low, high}, %0;"
      "  mad.lo.cc.u32 low, %1, %2, low; madc.hi.s32 high, %1, %2, high; mov.b64 %0, {low, high}; }"
      : "+l"(top)
      : "r"(rows), "r"(pitch));
  return top;
}

}  // namespace gs::cuda
