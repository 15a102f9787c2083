// What the launches of the two tensor-core kernels have in common.
#pragma once

#include <cstring>
#include <memory>
#include <string>

#include "cuda/launch/stage_launch.hpp"
#include "cuda/runtime/gpu.hpp"
#include "cuda/tensor/schedule_choice.hpp"

namespace gs::cuda {

// Throws GPUSCALE_ERROR_UNSUPPORTED, with the reason, for a stage that is beyond the tensor cores.
std::unique_ptr<StageLaunch> plan_tensor_launch(const ResampleStage& stage,
                                                const GpuProperties& gpu);

// The same for two stages in one launch, without the float picture that the first would make.
std::unique_ptr<StageLaunch> plan_tensor_launch(const ResampleStage& decoding,
                                                const ResampleStage& stage,
                                                const GpuProperties& gpu);

// A stage that tensor cores can do within the error bound.
struct TensorStage : RoundedStage {
  Precision precision;  // the least that keeps the bound
};

// Source samples to an output, in the read that makes luma or its like.
double shrinking_of(const ResampleStage& stage);

// The first kernel of a family, for a single picture, that `suits`.
template <class Suits>
std::optional<KernelId> find_kernel(KernelFamily family, Suits suits) {
  for (KernelId id = 0; id < kKernelCount; ++id) {
    if (kKernels[id].family == family && !kKernels[id].is_grouped && suits(kKernels[id])) return id;
  }
  return std::nullopt;
}

class TensorLaunch : public StageLaunch {
 public:
  gpuscale_path path() const final { return GPUSCALE_PATH_TENSOR; }
  std::string text() const final { return text_; }
  std::vector<Launch> launches() const final;
  const GroupedForm* grouped_form() const final { return grouped_ ? &*grouped_ : nullptr; }

  // Whether windows are so large that few warps have work while one is being loaded.
  bool is_starved() const { return is_starved_; }

  // Whether the whole picture has too few tasks to keep the GPU's warps at work.
  bool has_few_tasks() const { return has_few_tasks_; }

 protected:
  // Settles on the kernel's tiles. It keeps `own_bytes` of shared memory for itself. Throws
  // GPUSCALE_ERROR_UNSUPPORTED if no tile fits.
  TileShape plan_schedule(const TableSource& source, const GpuProperties& gpu, KernelId kernel,
                          int own_bytes, const Tiler& tiler, Schedule& schedule);

  // Of a thread block that copies its own windows.
  int copying_threads() const { return static_cast<int>(copying_.shape.threads); }

  // A grouped launch reads the parameters from among the tables.
  template <class Params>
  void reserve_grouped_params(const Params& params) {
    if (grouped_) grouped_offset_ = tables_.add(std::span(&params, 1)).offset;
  }

  template <class Params>
  void place_tables_and_params(const Params& params, std::byte* staging, CUdeviceptr on_device) {
    StageLaunch::place_tables(staging, on_device);
    if (!grouped_) return;
    Params copy = params;
    copy.schedule.uses_tma = false;  // a grouped launch has no room for tensor maps
    std::memcpy(staging + grouped_offset_, &copy, sizeof copy);
    grouped_->params = reinterpret_cast<const void*>(on_device + grouped_offset_);
  }

  template <class Params>
  void launch(const Gpu& gpu, const Params& params, CUstream stream) const {
    gpu.launch(params.schedule.uses_tma ? *persistent_ : copying_, &params, stream);
  }

 private:
  std::optional<Launch> persistent_;  // with TMA
  Launch copying_;
  bool is_starved_ = false;
  bool has_few_tasks_ = false;
  std::optional<GroupedForm> grouped_;
  size_t grouped_offset_ = 0;
  std::string text_;
};

// Null if the plane kernel has no variant for the stage.
std::unique_ptr<TensorLaunch> plan_planes_launch(const TensorStage& work, const GpuProperties& gpu);

// Throws GPUSCALE_ERROR_UNSUPPORTED for a stage that the pixel kernel cannot take.
std::unique_ptr<TensorLaunch> plan_pixels_launch(const TensorStage& work, const GpuProperties& gpu);

}  // namespace gs::cuda
