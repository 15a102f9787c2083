// What the host passes to the general kernel.
#pragma once

#include "plan/pass.hpp"

namespace gs::cuda {

constexpr int kGeneralTileWidth = 64;
constexpr int kGeneralTileHeight = 16;
constexpr int kGeneralThreads = 256;

// An Axis in device memory.
struct DeviceAxis {
  const int* first = nullptr;
  const float* weights = nullptr;
  int taps = 0;
};

struct GeneralParams {
  Frame source;
  Frame output;
  Pass pass;
  DeviceAxis x_axes[kMaxReads];
  DeviceAxis y_axes[kMaxReads];
};

}  // namespace gs::cuda
