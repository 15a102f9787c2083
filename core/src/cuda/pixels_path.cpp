#include <algorithm>

#include "base/error.hpp"
#include "cuda/fatbins.hpp"
#include "cuda/tensor_path.hpp"

namespace gs::cuda {
namespace {

void describe_job(const Pass& pass, PassJob& job) {
  job.read_count = pass.read_count;
  std::ranges::copy(pass.bias, job.bias);
  std::ranges::copy(pass.recodes, job.recodes);
  job.destination.describe(pass);
  int channels = 0;
  for (const Read& read : reads_of(pass)) {
    if (channels > 0 &&
        (pass.reads[0].shape.channels > 1 || channels + read.shape.channels > kMaxPixelReads)) {
      throw unsupported("the tensor cores cannot bring this many planes together");
    }
    for (int channel = 0; channel < read.shape.channels; ++channel, ++channels) {
      for (int lane = 0; lane < kLanes; ++lane) job.mix[lane][channels] = read.mix[channel][lane];
      job.mixes_last_lane |= read.mix[channel][kLanes - 1] != 0;
    }
  }
}

// Raises `precision` to that of the nearest kernel.
std::string choose_kernel(const Stage& stage, Precision& precision) {
  const PlaneShape source = stage.recipe.source.plane_shape(0);
  const bool packed = source.channels > 2;
  if (!packed) precision = std::max(precision, Precision::kSplitWeights);
  if (packed && precision == Precision::kSplitWeights) precision = Precision::kSplit;
  const char* suffix = stage.light ? "_light" : precision == Precision::kSplit ? "_split" : "";
  return concat("pixels_", packed ? "packed" : sample_name(source.sample), suffix);
}

std::optional<GridSize> measure(const Stage& stage, std::span<const BlockRead> reads,
                                BlockShape shape) {
  int warps = 0;
  for (const Pass& pass : stage.passes) {
    if (shape.across % pass.step_x != 0 || shape.down % pass.step_y != 0) return std::nullopt;
    warps += shape.across / pass.step_x;
  }
  const BlockLayout layout(stage.passes[0], reads, shape);
  return GridSize{layout.blocks_across(), layout.blocks_down(),
                  layout.blocks_across() * layout.blocks_down(), warps * kWarpSize,
                  layout.shared_bytes()};
}

class PixelsPath final : public TensorPath {
 public:
  PixelsPath(const Gpu& gpu, TableSource tables) {
    const Stage& stage = tables.stage;
    params_.light = stage.light.value_or(Light{});
    std::vector<BlockRead> reads;
    for (const Pass& pass : stage.passes) {
      PassJob& job = params_.jobs[targets_.size()];
      targets_.push_back(pass.target);
      describe_job(pass, job);
      tables.upload.add(stage.dither, job.destination.dither);
      for (int index = 0; index < pass.read_count; ++index)
        reads.emplace_back(stage, pass, index, job.reads[index]);
    }

    const std::string kernel = choose_kernel(stage, tables.precision);
    const BlockLayout layout(
        stage.passes[0], reads,
        choose_launch(gpu, gs_tensor_pixels_kernels, kernel, tables.precision,
                      [&](BlockShape shape) { return measure(stage, reads, shape); }));
    source_planes_ = layout.fill_in(tables, static_cast<int>(launch_.threads), params_.windows);
    params_.window_count = static_cast<int>(source_planes_.size());
    for (size_t index = 0; index < stage.passes.size(); ++index) {
      const BlockShape share = layout.share_of(stage.passes[index]);
      params_.jobs[index].strips = share.across;
      params_.jobs[index].row_groups = share.down;
    }
    tables_ = tables.upload.finish(gpu.context());
  }

  void run(const Frame& source, const Frame& output, CUstream stream) const override {
    PixelsParams params = params_;
    for (size_t index = 0; index < source_planes_.size(); ++index)
      params.windows[index].source = source.planes[source_planes_[index]];
    for (size_t index = 0; index < targets_.size(); ++index)
      params.jobs[index].destination.locate(targets_[index], output);
    launch_(&params, stream);
  }

 private:
  PixelsParams params_;
  std::vector<int> source_planes_;  // [window]
  std::vector<Target> targets_;     // [job]
};

}  // namespace

std::unique_ptr<Runner> make_pixels_path(const Gpu& gpu, TableSource tables) {
  return std::make_unique<PixelsPath>(gpu, tables);
}

}  // namespace gs::cuda
