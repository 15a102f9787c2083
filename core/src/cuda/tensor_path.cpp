#include <algorithm>

#include "base/error.hpp"
#include "cuda/path.hpp"
#include "cuda/tensor_launch.hpp"

namespace gs::cuda {
namespace {

Precision checked_precision(const TensorSetting& setting, const Pass& pass) {
  for (const Read& read : reads_of(pass)) {
    if (read.weighting.is_on()) throw unsupported("the tensor cores cannot weight by alpha");
    if (read.antiring > 0) throw unsupported("the tensor cores cannot limit ringing");
  }
  const std::optional<Precision> precision = precision_for(setting.stage, pass, setting.rounded);
  if (!precision) {
    const Recipe& recipe = setting.stage.recipe;
    throw unsupported("the tensor cores cannot keep the error bound from ",
                      recipe.source.format->name, " to ", recipe.output.format->name,
                      " with this kernel and ratio");
  }
  return *precision;
}

class TensorPath final : public Runner {
 public:
  TensorPath(const Gpu& gpu, const Stage& stage) {
    TensorSetting setting{gpu, stage, round_axes(stage)};
    std::vector<const Pass*> plane_passes;
    Precision plane_precision = Precision::kHalf;
    for (const Pass& pass : stage.passes) {
      const Precision precision = checked_precision(setting, pass);
      if (planes_kernel_serves(stage, pass, precision)) {
        plane_passes.push_back(&pass);
        plane_precision = std::max(plane_precision, precision);
      } else {
        launches_.push_back(make_pixels_launch(setting, pass, precision));
      }
    }
    if (!plane_passes.empty())
      launches_.push_back(make_planes_launch(setting, plane_passes, plane_precision));
    tables_ = setting.upload.finish(gpu.context());

    // Small blocks fill the gaps that large ones leave, and not the other way round.
    std::ranges::sort(launches_, std::greater(), &TensorLaunch::shared_bytes);
  }

  gpuscale_path path() const override { return GPUSCALE_PATH_TENSOR; }

  std::string text() const override {
    return concat("cuda tensor (", launches_[0]->text(),
                  launches_.size() > 1 ? "; " + launches_[1]->text() : "", ")");
  }

  void run(const Frame& source, const Frame& output, CUstream stream) const override {
    if (launches_.size() == 1) return launches_[0]->run(source, output, Turn::kOnly, stream);
    launches_[0]->run(source, output, Turn::kFirst, stream);
    launches_[1]->run(source, output, Turn::kSecond, stream);
  }

 private:
  DeviceMemory tables_;
  std::vector<std::unique_ptr<TensorLaunch>> launches_;  // a stage has one pass or two
};

}  // namespace

std::unique_ptr<Runner> make_tensor_path(const Gpu& gpu, const Stage& stage) {
  if (!gpu.has_tensor_kernels())
    throw unsupported("the tensor path needs compute capability 8.0 or later");
  return std::make_unique<TensorPath>(gpu, stage);
}

}  // namespace gs::cuda
