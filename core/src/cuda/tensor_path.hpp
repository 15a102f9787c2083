// What the two tensor-core kernels share on the host.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "cuda/block_layout.hpp"
#include "cuda/gpu.hpp"
#include "plan/backend.hpp"

namespace gs::cuda {

// The size of a launch.
struct GridSize {
  int across = 0;
  int down = 0;
  int blocks = 0;  // that have work to do
  int threads = 0;
  int64_t shared_bytes = 0;

  // Blocks that all run at once also all wait for their windows at once, so there should be this
  // many times as many.
  double least_rounds = 1.5;
};

// On the whole GPU; 0 if a block does not fit.
int blocks_at_once(const Gpu& gpu, CUfunction kernel, int threads, int64_t shared_bytes);

class TensorPath : public Runner {
 public:
  gpuscale_path path() const final { return GPUSCALE_PATH_TENSOR; }
  std::string text() const final { return text_; }

 protected:
  // Empty for a shape that the kernel cannot take. `across` counts warps here.
  using Measure = std::function<std::optional<GridSize>(BlockShape)>;

  // Loads the kernel, and settles on its blocks. Throws GPUSCALE_ERROR_UNSUPPORTED if none fits.
  BlockShape choose_launch(const Gpu& gpu, const void* fatbin, const std::string& kernel,
                           Precision precision, const Measure& measure);

  Launch launch_;
  bool may_map_ = false;
  DeviceMemory tables_;

 private:
  std::string text_;
};

inline const char* sample_name(const SampleFormat& sample) {
  return sample.type == SampleType::kByte ? "byte" : "word";
}

bool planes_kernel_serves(const Stage& stage, Precision precision);
std::unique_ptr<Runner> make_planes_path(const Gpu& gpu, TableSource tables);

// Throws GPUSCALE_ERROR_UNSUPPORTED for a pass whose channels the kernel has no places for.
std::unique_ptr<Runner> make_pixels_path(const Gpu& gpu, TableSource tables);

}  // namespace gs::cuda
