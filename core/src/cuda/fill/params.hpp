// What the host passes to the kernel that paints bars.
#pragma once

#include "cuda/launch/launch.hpp"
#include "plan/fill_stage.hpp"

namespace gs::cuda {

constexpr int kFillThreads = threads_of("fill");
constexpr int kFillRowsAtOnce = 4;  // of a thread block

struct FillParams {
  Frame output;
  FillStage stage;
};

// Each row of the grid paints one bar.
constexpr LaunchShape fill_shape(int planes, int tallest_bar) {
  return {.grid_x = ceil_div<unsigned>(tallest_bar, kFillRowsAtOnce),
          .grid_y = static_cast<unsigned>(planes * kBarsInAPlane),
          .threads = kFillThreads};
}

}  // namespace gs::cuda
