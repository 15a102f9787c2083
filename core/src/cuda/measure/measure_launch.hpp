#pragma once

#include <memory>

#include "cuda/launch/stage_launch.hpp"
#include "plan/measure_stage.hpp"

namespace gs::cuda {

std::unique_ptr<StageLaunch> plan_measure_launch(const MeasureStage& stage,
                                                 const GpuProperties& gpu);

}  // namespace gs::cuda
