#include "base/arithmetic.hpp"
#include "cuda/fatbins.hpp"
#include "cuda/kernels/general_params.hpp"
#include "cuda/path.hpp"
#include "cuda/tables.hpp"

namespace gs::cuda {
namespace {

class GeneralPath final : public Runner {
 public:
  GeneralPath(const Gpu& gpu, const Stage& stage)
      : kernel_(gpu.kernel(gs_general_kernels, "general")) {
    std::vector<DeviceAxis> axes(stage.axes.size());
    TableUpload upload;
    for (size_t index = 0; index < axes.size(); ++index) {
      axes[index].taps = stage.axes[index].taps;
      upload.add(stage.axes[index].first, axes[index].first);
      upload.add(stage.axes[index].weights, axes[index].weights);
      axes[index].lobe_stride = stage.axes[index].lobe_stride;
      upload.add(stage.axes[index].lobes, axes[index].lobes);
    }
    const float* dither = nullptr;
    upload.add(stage.dither, dither);
    tables_ = upload.finish(gpu.context());

    for (const Pass& pass : stage.passes) {
      GeneralParams& params = passes_.emplace_back();
      params.pass = pass;
      params.destination.describe(pass);
      params.destination.dither = dither;
      params.relights = stage.light.has_value();
      params.light = stage.light.value_or(Light{});
      for (int read = 0; read < pass.read_count; ++read) {
        params.x_axes[read] = axes[pass.reads[read].x_axis];
        params.y_axes[read] = axes[pass.reads[read].y_axis];
      }
    }
  }

  gpuscale_path path() const override { return GPUSCALE_PATH_GENERAL; }

  std::string text() const override { return "cuda general (fp32)"; }

  void run(const Frame& source, const Frame& output, CUstream stream) const override {
    for (GeneralParams params : passes_) {
      params.source = source;
      params.destination.locate(params.pass.target, output);
      const Launch launch{kernel_, ceil_div<unsigned>(params.pass.width, kGeneralTileWidth),
                          ceil_div<unsigned>(params.pass.height, kGeneralTileHeight),
                          kGeneralThreads};
      launch(&params, stream);
    }
  }

 private:
  CUfunction kernel_;
  DeviceMemory tables_;
  std::vector<GeneralParams> passes_;
};

}  // namespace

std::unique_ptr<Runner> make_general_path(const Gpu& gpu, const Stage& stage) {
  return std::make_unique<GeneralPath>(gpu, stage);
}

}  // namespace gs::cuda
