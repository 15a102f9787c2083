#include "cuda/measure/measure_launch.hpp"

#include "base/arithmetic.hpp"
#include "cuda/measure/params.hpp"
#include "cuda/runtime/gpu.hpp"

namespace gs::cuda {
namespace {

class MeasureLaunch final : public StageLaunch {
 public:
  MeasureLaunch(const MeasureStage& stage, const GpuProperties& gpu)
      : grid_(stage.grid),
        launch_{kernel_named("measure"),
                {.grid_x = ceil_div<unsigned>(grid_.columns * grid_.rows, kSamplesInABlock) + 1,
                 .threads = kMeasureThreads,
                 .is_dependent = gpu.has_dependent_launch()}} {}

  std::string text() const override { return "cuda measure"; }
  std::vector<Launch> launches() const override { return {launch_}; }

  void enqueue(const Gpu& gpu, const StageArguments& arguments, CUstream stream) const override {
    MeasureParams params{
        arguments.source,     grid_, *arguments.colour, {}, arguments.reshaping != nullptr,
        arguments.measurement};
    if (params.has_reshaping) params.given.reshaping = *arguments.reshaping;
    Launch launch = launch_;
    if (measured_tone_map(params.colour) == nullptr) launch.shape.grid_x = 1;  // takes no samples
    gpu.launch(launch, &params, stream);
  }

 private:
  SampleGrid grid_;
  Launch launch_;
};

}  // namespace

std::unique_ptr<StageLaunch> plan_measure_launch(const MeasureStage& stage,
                                                 const GpuProperties& gpu) {
  return std::make_unique<MeasureLaunch>(stage, gpu);
}

}  // namespace gs::cuda
