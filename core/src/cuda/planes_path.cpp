#include <algorithm>

#include "base/text.hpp"
#include "cuda/fatbins.hpp"
#include "cuda/tensor_path.hpp"

namespace gs::cuda {
namespace {

// Narrow bands are padded to one number of steps along the rows, which is returned; otherwise 0.
int equalise_steps(std::vector<BlockRead>& reads) {
  int steps = 0;
  for (const BlockRead& read : reads) steps = std::max(steps, read.x.steps);
  if (steps > kMaxResidentSteps) return 0;
  for (BlockRead& read : reads) read.x.steps = steps;
  return steps;
}

BlockLayout layout_of(const BlockRead& read, BlockShape warps) {
  const int groups_per_warp = kStripSamples / kGroup / read.read->shape.channels;
  return {*read.pass, {&read, 1}, {warps.across * groups_per_warp, warps.down}};
}

GridSize measure(const std::vector<BlockRead>& reads, BlockShape warps) {
  GridSize size{.threads = warps.across * kWarpSize};
  for (const BlockRead& read : reads) {
    const BlockLayout layout = layout_of(read, warps);
    size.across = std::max(size.across, layout.blocks_across());
    size.down += layout.blocks_down();
    size.blocks += layout.blocks_across() * layout.blocks_down();
    size.shared_bytes = std::max(size.shared_bytes, layout.shared_bytes());
  }
  return size;
}

class PlanesPath final : public TensorPath {
 public:
  PlanesPath(const Gpu& gpu, TableSource tables) {
    const Stage& stage = tables.stage;
    const SampleFormat& output = stage.recipe.output.format->sample;
    if (output.type == SampleType::kWord) tables.precision = Precision::kSplit;
    std::vector<BlockRead> reads;
    for (const Pass& pass : stage.passes) {
      for (int index = 0; index < pass.read_count; ++index)
        reads.emplace_back(stage, pass, index, add_job(pass, index).read);
    }

    const std::string kernel = concat("planes_", sample_name(stage.recipe.source.format->sample),
                                      "_", sample_name(output), "_", equalise_steps(reads));
    const BlockShape warps = choose_launch(gpu, gs_tensor_planes_kernels, kernel, tables.precision,
                                           [&](BlockShape shape) { return measure(reads, shape); });
    params_.row_groups = warps.down;
    for (int index = 0, block_row = 0; index < params_.job_count; ++index) {
      PlaneJob& job = params_.jobs[index];
      const BlockLayout layout = layout_of(reads[index], warps);
      sources_[index] = layout.fill_in(tables, warps.across * kWarpSize, &job.window)[0];
      tables.upload.add(stage.dither, job.destination.dither);
      job.first_block_row = block_row;
      job.blocks_across = layout.blocks_across();
      block_row += layout.blocks_down();
    }
    tables_ = tables.upload.finish(gpu.context());
  }

  void run(const Frame& source, const Frame& output, CUstream stream) const override {
    PlanesParams params = params_;
    for (int job = 0; job < params.job_count; ++job) {
      attach_windows({&sources_[job], 1}, source, may_map_, &params.jobs[job].window);
      params.jobs[job].destination.locate(targets_[job], output);
    }
    launch_(&params, stream);
  }

 private:
  PlaneJob& add_job(const Pass& pass, int index) {
    const Read& read = pass.reads[index];
    Target& target = targets_[params_.job_count];
    target = pass.target;
    target.lanes = read.shape.channels;
    target.planes[0] = pass.target.planes[index];

    PlaneJob& job = params_.jobs[params_.job_count++];
    job.destination.describe(pass);
    job.gain = read.mix[0][index];
    job.bias = pass.bias[index];
    return job;
  }

  PlanesParams params_;
  WindowSource sources_[kMaxPlanes];  // [job]
  Target targets_[kMaxPlanes];
};

// Whether the read goes, channel for channel and all alike, to the lanes from `first_lane` alone.
bool stays_apart(const Pass& pass, const Read& read, int first_lane) {
  for (int channel = 0; channel < read.shape.channels; ++channel) {
    if (pass.bias[first_lane + channel] != pass.bias[first_lane]) return false;
    for (int lane = 0; lane < kLanes; ++lane) {
      if (read.mix[channel][lane] != (lane == first_lane + channel ? read.mix[0][first_lane] : 0))
        return false;
    }
  }
  return true;
}

bool keeps_planes_apart(const Pass& pass) {
  if (pass.target.channels() > 2 || pass.read_count != pass.target.plane_count()) return false;
  for (int index = 0; index < pass.read_count; ++index) {
    const Read& read = pass.reads[index];
    if (read.shape.channels != pass.target.channels() || !stays_apart(pass, read, index))
      return false;
  }
  return true;
}

}  // namespace

bool planes_kernel_serves(const Stage& stage, Precision precision) {
  const SampleType output = stage.recipe.output.format->sample.type;
  const bool has_variant = output == SampleType::kByte
                               ? precision <= Precision::kSplitDown
                               : output == stage.recipe.source.format->sample.type;
  return has_variant && !stage.light && std::ranges::all_of(stage.passes, keeps_planes_apart);
}

std::unique_ptr<Runner> make_planes_path(const Gpu& gpu, TableSource tables) {
  return std::make_unique<PlanesPath>(gpu, tables);
}

}  // namespace gs::cuda
