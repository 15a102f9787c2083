// An axis with its outputs in fours, as the general kernel reads it.
#pragma once

#include <vector>

#include "cuda/general/params.hpp"
#include "resample/axis.hpp"

namespace gs::cuda {

struct QuadTables {
  std::vector<QuadTaps> quads;
  std::vector<QuadWeights> weights;
  int most_sources = 0;  // of one quad
};

QuadTables pack_quads(const Axis& axis);

// The samples that each run of `tile_quads` needs, from a multiple of kQuad.
std::vector<Span> tile_samples_of(const QuadTables& tables, int tile_quads, int channels);

}  // namespace gs::cuda
