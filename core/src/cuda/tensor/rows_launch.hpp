// Plans a launch of the row kernel.
#pragma once

#include <memory>

#include "cuda/launch/stage_launch.hpp"
#include "cuda/tensor/rows_feeds.hpp"

namespace gs::cuda {

// Both throw GPUSCALE_ERROR_UNSUPPORTED, with the reason, for what the kernel cannot take.

// The stage must keep its bound in split fp16.
std::unique_ptr<StageLaunch> plan_rows_launch(const RoundedStage& work, const GpuProperties& gpu);

// Does the work of two stages, without the float picture between them.
std::unique_ptr<StageLaunch> plan_rows_launch(const ResampleStage& decoding,
                                              const ResampleStage& stage, const GpuProperties& gpu);

}  // namespace gs::cuda
