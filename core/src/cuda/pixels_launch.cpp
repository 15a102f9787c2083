#include <algorithm>

#include "base/error.hpp"
#include "cuda/fatbins.hpp"
#include "cuda/tensor_launch.hpp"

namespace gs::cuda {
namespace {

constexpr KernelHabits kHabits{false, 4};

class PixelsLaunch final : public TensorLaunch {
 public:
  PixelsLaunch(TensorSetting& setting, const Pass& pass, Precision precision) : pass_(pass) {
    const Stage& stage = setting.stage;
    gather_mix();
    params_.light = stage.light.value_or(Light{});
    std::ranges::copy(pass.recodes, params_.recodes);
    params_.destination.describe(pass);
    setting.upload.add(stage.dither, params_.destination.dither);

    const TensorLayout layout(setting.gpu, stage, {{&pass, reads_of(pass), 1, params_.windows}},
                              kHabits);
    layout.fill_in(setting.rounded, precision, setting.upload);
    params_.row_groups = layout.row_groups();
    const std::string kernel =
        concat("pixels_", sample_name(stage.recipe.source.format->sample),
               precision == Precision::kSplit ? "_split" : "", stage.light ? "_light" : "");
    set_launch(layout.launch_of(setting.gpu.kernel(gs_tensor_pixels_kernels, kernel)), kernel,
               precision);
  }

  void run(const Frame& source, const Frame& output, Turn turn, CUstream stream) const override {
    PixelsParams params = params_;
    params.turn = turn;
    for (int read = 0; read < params.read_count; ++read)
      params.windows[read].source = source.planes[pass_.reads[read].plane];
    params.destination.locate(pass_.target, output);
    launch(&params, stream);
  }

 private:
  void gather_mix() {
    params_.read_count = pass_.read_count;
    std::ranges::copy(pass_.bias, params_.bias);
    for (const Read& read : reads_of(pass_)) {
      if (params_.channels > 0 && (pass_.reads[0].shape.channels > 1 ||
                                   params_.channels + read.shape.channels > kMaxPixelReads)) {
        throw unsupported("the tensor cores cannot bring this many planes together");
      }
      for (int channel = 0; channel < read.shape.channels; ++channel) {
        std::ranges::copy(read.mix[channel], params_.mix[params_.channels++]);
        params_.mixes_last_lane |= read.mix[channel][kLanes - 1] != 0;
      }
    }
  }

  Pass pass_;
  PixelsParams params_;
};

}  // namespace

std::unique_ptr<TensorLaunch> make_pixels_launch(TensorSetting& setting, const Pass& pass,
                                                 Precision precision) {
  return std::make_unique<PixelsLaunch>(setting, pass, precision);
}

}  // namespace gs::cuda
