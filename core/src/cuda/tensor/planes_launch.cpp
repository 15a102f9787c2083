// Plans a launch of the plane kernel.
#include <algorithm>

#include "cuda/tensor/tensor_launch.hpp"
#include "cuda/tensor/tensor_map.hpp"

namespace gs::cuda {
namespace {

// Whether the read goes, channel for channel and all alike, to the output channels from
// `first_channel` alone.
bool stays_apart(const Pass& pass, const Read& read, int first_channel) {
  for (int channel = 0; channel < read.shape.channels; ++channel) {
    if (pass.bias[first_channel + channel] != pass.bias[first_channel]) return false;
    for (int out_channel = 0; out_channel < kMaxChannels; ++out_channel) {
      if (read.mix[channel][out_channel] !=
          (out_channel == first_channel + channel ? read.mix[0][first_channel] : 0))
        return false;
    }
  }
  return true;
}

bool keeps_planes_apart(const Pass& pass) {
  if (pass.read_count != pass.target.plane_count()) return false;
  for (int index = 0; index < pass.read_count; ++index) {
    const Read& read = pass.reads[index];
    if (read.shape.channels != pass.target.plane_channels() || !stays_apart(pass, read, index))
      return false;
  }
  return true;
}

std::optional<PlaneChannels> channels_of(const Read& read) {
  if (!read.weighting.is_on())
    return read.shape.channels > 2 ? PlaneChannels::kThreeOrFour : PlaneChannels::kOneOrTwo;
  if (read.shape.channels != kMaxChannels) return std::nullopt;
  return read.weighting.channel == 0 ? PlaneChannels::kAlphaFirst : PlaneChannels::kAlphaLast;
}

// With the weights along the rows in registers, if a variant has room for them.
std::optional<KernelId> kernel_for(const TensorStage& work, const std::vector<TileRead>& reads) {
  const auto with_resident_steps = [&](int steps) {
    return find_kernel(KernelFamily::kPlanes, [&](const KernelVariant& variant) {
      return variant.planes.channels == channels_of(*reads[0].read) &&
             variant.sample == work.stage.recipe.source.format->sample.type &&
             variant.planes.output == work.stage.recipe.output.format->sample.type &&
             variant.precision >= work.precision && variant.planes.resident_steps == steps &&
             variant.planes.limits_ringing == limits_ringing(reads);
    });
  };
  int steps = 0;
  for (const TileRead& read : reads) steps = std::max(steps, read.x.steps);
  const std::optional<KernelId> resident = with_resident_steps(steps);
  return resident ? resident : with_resident_steps(0);
}

// A resident kernel for kSplitDown can do without the second terms of the weights.
Precision precision_of_tables(const KernelVariant& variant, Precision needed) {
  const bool may_be_plain =
      variant.precision == Precision::kSplitDown && variant.planes.resident_steps > 0;
  return may_be_plain ? needed : variant.precision;
}

TileLayout layout_of(const TileRead& read, TileShape strips) {
  return {*read.pass,
          {&read, 1},
          {strips.across * groups_per_strip(read.read->shape.channels), strips.down}};
}

Tiling cut(const std::vector<TileRead>& reads, Precision precision, bool has_split_k,
           TileShape strips) {
  Tiling tiling;
  for (const TileRead& read : reads) {
    const TileLayout layout = layout_of(read, strips);
    tiling.tiles += layout.tiles_across() * layout.tiles_down();
    tiling.buffer_bytes = std::max(tiling.buffer_bytes, layout.buffer_bytes());
    tiling.fits_boxes &= layout.fits_boxes();
    if (has_split_k) tiling.steps_down = std::max(tiling.steps_down, read.y.steps);
  }
  const int channels = reads[0].read->shape.channels;
  tiling.sums_bytes = groups_per_strip(channels) * channels * kGroup * kGroup * int{sizeof(float)};
  constexpr int kStoreCost = 30;  // of an MMA tile
  tiling.passes = {{strips, groups_per_strip(channels) *
                                (channels * kStoreCost + reads[0].mma_tile_cost(precision))}};
  return tiling;
}

class PlanesLaunch final : public TensorLaunch {
 public:
  PlanesLaunch(const TensorStage& work, const GpuProperties& gpu, KernelId kernel,
               std::vector<TileRead> reads) {
    const KernelVariant& variant = kKernels[kernel];
    const bool has_split_k =
        variant.planes.resident_steps == 0 && gpu.architecture >= kLeastArchitectureForSplitK;
    for (TileRead& read : reads) {
      read.x.steps = std::max(read.x.steps, variant.planes.resident_steps);
      read.banded = &add_job(*read.pass, static_cast<int>(read.read - read.pass->reads)).read;
    }
    const TableSource source{work.stage, work.rounded, precision_of_tables(variant, work.precision),
                             tables_};
    const TileShape strips = plan_schedule(
        source, gpu, kernel, has_split_k ? kSplitKBarriersBytes : 0,
        [&](TileShape shape) { return cut(reads, source.precision, has_split_k, shape); },
        params_.schedule);
    params_.strips = strips.across;
    params_.row_groups = strips.down;
    const auto dither = tables_.add(work.stage.dither);
    for (int index = 0, tiles = 0; index < params_.job_count; ++index) {
      PlaneJob& job = params_.jobs[index];
      const TileLayout layout = layout_of(reads[index], strips);
      layout.fill_in(source, copying_threads(), &job.window);
      tables_.link(dither, job.destination.dither);
      job.first_tile = tiles;
      job.tiles_across = Divisor(layout.tiles_across());
      tiles += layout.tiles_across() * layout.tiles_down();
    }
    reserve_grouped_params(params_);
  }

  void place_tables(std::byte* staging, CUdeviceptr on_device) override {
    place_tables_and_params(params_, staging, on_device);
  }

  void enqueue(const Gpu& gpu, const StageArguments& arguments, CUstream stream) const override {
    PlanesParams params = params_;
    params.attach(arguments.source, arguments.output);
    params.schedule.starts_at_once = arguments.starts_at_once;
    for (PlaneJob& job : std::span(params.jobs).first(params.job_count))
      params.schedule.uses_tma = params.schedule.uses_tma && encode_tensor_map(job.window);
    launch(gpu, params, stream);
  }

 private:
  PlaneJob& add_job(const Pass& pass, int index) {
    const Read& read = pass.reads[index];
    PlaneJob& job = params_.jobs[params_.job_count++];
    job.target = pass.target;
    job.target.channels = read.shape.channels;
    job.target.planes[0] = pass.target.planes[index];
    job.destination.describe(pass);
    job.gain = read.mix[0][index];
    job.bias = pass.bias[index];
    return job;
  }

  PlanesParams params_;
};

}  // namespace

std::unique_ptr<TensorLaunch> plan_planes_launch(const TensorStage& work,
                                                 const GpuProperties& gpu) {
  const ResampleStage& stage = work.stage;
  if (stage.colour || !std::ranges::all_of(stage.passes, keeps_planes_apart)) return nullptr;
  std::vector<TileRead> reads = tile_reads_of(stage);
  const std::optional<KernelId> kernel = kernel_for(work, reads);
  return kernel ? std::make_unique<PlanesLaunch>(work, gpu, *kernel, std::move(reads)) : nullptr;
}

}  // namespace gs::cuda
