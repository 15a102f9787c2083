// What the host passes to the kernel that fills in a FrameColour.
#pragma once

#include "cuda/launch/launch.hpp"
#include "plan/measure_stage.hpp"

namespace gs::cuda {

constexpr int kMeasureThreads = threads_of("measure");
constexpr int kSamplesInABlock = 2 * kMeasureThreads;

// A plan's, in device memory. It starts as zeros, and each run leaves the histogram so.
struct Measurement {
  FrameColour frame;
  alignas(16) uint32_t histogram[kLevelBins];
};

struct MeasureParams {
  Frame source;
  SampleGrid grid;
  ColourOps colour;
  FrameColour given;
  bool has_reshaping = false;
  Measurement* result = nullptr;
};

}  // namespace gs::cuda
