// What the host passes to the general kernel.
#pragma once

#include "cuda/kernels/destination.hpp"

namespace gs::cuda {

constexpr int kGeneralTileWidth = 64;
constexpr int kGeneralTileHeight = 16;
constexpr int kGeneralThreads = 256;

// An Axis in device memory.
struct DeviceAxis {
  const int* first = nullptr;
  const float* weights = nullptr;
  int taps = 0;
  const Span* lobes = nullptr;
  int lobe_stride = 1;
};

struct GeneralParams {
  Frame source;
  Destination destination;
  Pass pass;
  bool relights = false;
  Light light;
  DeviceAxis x_axes[kMaxReads];
  DeviceAxis y_axes[kMaxReads];
};

}  // namespace gs::cuda
