#pragma once

#include <memory>

#include "cuda/launch/stage_launch.hpp"
#include "plan/plan.hpp"

namespace gs::cuda {

// Chooses a stage's kernel and works out its launch. It is a pure function, so any GPU's plans can
// be made and tested without that GPU. With PathChoice::kTensor it throws
// GPUSCALE_ERROR_UNSUPPORTED, with the reason, for a resampling that is beyond the tensor cores.
std::unique_ptr<StageLaunch> plan_launch(const Stage& stage, const GpuProperties& gpu,
                                         PathChoice choice);

}  // namespace gs::cuda
