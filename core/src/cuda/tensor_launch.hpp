// The two tensor-core kernels, each made ready for some passes of a stage.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "cuda/tensor_layout.hpp"

namespace gs::cuda {

class TensorLaunch {
 public:
  virtual ~TensorLaunch() = default;
  virtual void run(const Frame& source, const Frame& output, Turn turn, CUstream stream) const = 0;

  const std::string& text() const { return text_; }
  unsigned shared_bytes() const { return launch_.shared_bytes; }

 protected:
  void set_launch(const Launch& launch, const std::string& kernel, Precision precision) {
    launch_ = launch;
    text_ = concat(kernel, " in ", to_text(precision), ", ", launch.blocks_across, "x",
                   launch.blocks_down, " blocks, ", launch.shared_bytes, " shared bytes");
  }

  void launch(const void* params, CUstream stream) const { launch_(params, stream); }

 private:
  Launch launch_;
  std::string text_;
};

// What the launches of one stage share. They point into `upload`'s tables once it has finished.
struct TensorSetting {
  const Gpu& gpu;
  const Stage& stage;
  std::vector<HalfAxis> rounded;
  TableUpload upload{};
};

inline const char* sample_name(const SampleFormat& sample) {
  return sample.type == SampleType::kByte ? "byte" : "word";
}

bool planes_kernel_serves(const Stage& stage, const Pass& pass, Precision precision);
std::unique_ptr<TensorLaunch> make_planes_launch(TensorSetting& setting,
                                                 const std::vector<const Pass*>& passes,
                                                 Precision precision);

// Throws GPUSCALE_ERROR_UNSUPPORTED for a pass with too many reads.
std::unique_ptr<TensorLaunch> make_pixels_launch(TensorSetting& setting, const Pass& pass,
                                                 Precision precision);

}  // namespace gs::cuda
