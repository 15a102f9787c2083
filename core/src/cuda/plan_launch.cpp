#include "cuda/plan_launch.hpp"

#include "base/error.hpp"
#include "cuda/fill/fill_launch.hpp"
#include "cuda/general/general_launch.hpp"
#include "cuda/measure/measure_launch.hpp"
#include "cuda/pillow/pillow_launch.hpp"
#include "cuda/tensor/tensor_launch.hpp"

namespace gs::cuda {

std::unique_ptr<StageLaunch> plan_launch(const Stage& stage, const GpuProperties& gpu,
                                         PathChoice choice) {
  if (const auto* fill = std::get_if<FillStage>(&stage.work)) return plan_fill_launch(*fill);
  if (const auto* measure = std::get_if<MeasureStage>(&stage.work))
    return plan_measure_launch(*measure, gpu);
  if (const auto* pillow = std::get_if<PillowStage>(&stage.work)) {
    if (choice == PathChoice::kTensor)
      throw unsupported("match=pillow does not take the tensor path");
    return plan_pillow_launch(*pillow, gpu);
  }

  const auto& resample = std::get<ResampleStage>(stage.work);
  // The user chooses for the stage that makes the output.
  if (stage.to != Surface::kOutput) choice = PathChoice::kAuto;
  if (choice == PathChoice::kGeneral) return plan_general_launch(resample, gpu);
  try {
    return plan_tensor_launch(resample, gpu);
  } catch (const Error& error) {
    if (choice == PathChoice::kTensor || error.status() != GPUSCALE_ERROR_UNSUPPORTED) throw;
    return plan_general_launch(resample, gpu);
  }
}

}  // namespace gs::cuda
