#pragma once

#include "cuda/general/params.hpp"

namespace gs::cuda {

// Eight warps or threads share a tile's quads of rows. In a short tile, those that have the same
// quad each take a slice of its taps.
struct TapSlice {
  int worker;     // of the eight
  int row_quads;  // of a tile

  GS_INLINE int row_quad() const { return worker & row_quads - 1; }
  GS_INLINE bool is_first() const { return worker < row_quads; }

  // It may be empty.
  GS_INLINE Span part_of(int taps) const {
    const unsigned before = taps * (worker & -row_quads);
    const int first = before / kRowQuads;
    return {first, static_cast<int>((before + taps * row_quads) / kRowQuads) - first};
  }
};

}  // namespace gs::cuda
