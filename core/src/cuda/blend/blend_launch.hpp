// The kernel that blends an overlay has a thread for each cell, and a warp for each row.
#pragma once

#include "base/arithmetic.hpp"
#include "cuda/launch/launch.hpp"
#include "plan/blend.hpp"

namespace gs::cuda {

constexpr int kBlendThreads = threads_of("blend");
constexpr int kBlendRows = kBlendThreads / kWarpSize;

constexpr Launch blend_launch(const Blend& blend) {
  return {kernel_named("blend"),
          {.grid_x = ceil_div<unsigned>(blend.x.cells.count, kWarpSize),
           .grid_y = ceil_div<unsigned>(blend.y.cells.count, kBlendRows),
           .threads = kBlendThreads}};
}

}  // namespace gs::cuda
