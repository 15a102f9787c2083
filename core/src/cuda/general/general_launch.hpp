#pragma once

#include <memory>

#include "cuda/general/params.hpp"
#include "cuda/launch/stage_launch.hpp"
#include "plan/resample_stage.hpp"

namespace gs::cuda {

std::unique_ptr<StageLaunch> plan_general_launch(const ResampleStage& stage,
                                                 const GpuProperties& gpu);

// All of a pass's job but its tiles and tables.
GeneralJob describe_general_job(const Pass& pass);

}  // namespace gs::cuda
