#include "cuda/general/general_launch.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "cuda/general/quad_band.hpp"
#include "cuda/general/tiling.hpp"
#include "cuda/runtime/gpu.hpp"

namespace gs::cuda {
namespace {

GeneralTiling tiling_of(const Pass& pass, bool is_only_pass, const std::vector<QuadTables>& axes,
                        const GpuProperties& gpu) {
  const auto extent_of = [&](int index, int quads) {
    const Read& read = pass.reads[index];
    const std::vector<Span> tiles = tile_samples_of(axes[read.x_axis], quads, read.shape.channels);
    return ReadExtent{read.shape.channels, std::ranges::max(tiles, {}, &Span::count).count,
                      axes[read.x_axis].most_sources, axes[read.y_axis].most_sources};
  };
  const auto [thread_blocks, shared_bytes] = general_occupancy(gpu);
  constexpr double kLastRoundWaste = 0.6;  // fitted on an H100
  const GeneralShare share{1.0 * gpu.multiprocessors * thread_blocks, shared_bytes,
                           is_only_pass ? kLastRoundWaste : 0};
  GeneralTiling best;
  for (int row_quads = kRowQuads; row_quads > 0; row_quads /= 2) {
    const GeneralTiling tiling =
        choose_tiling(pass.width, pass.height, row_quads, pass.read_count, share, extent_of);
    if (tiling.time >= best.time) break;
    best = tiling;
  }
  return best;
}

class GeneralLaunch final : public StageLaunch {
 public:
  GeneralLaunch(const ResampleStage& stage, const GpuProperties& gpu)
      : launch_{
            stage.colour ? kernel_named("general_colour") : kernel_named("general"),
            {.grid_y = 0, .threads = kGeneralThreads, .is_dependent = gpu.has_dependent_launch()}} {
    std::vector<QuadTables> axes;
    axes.reserve(stage.axes.size());
    for (const Axis& axis : stage.axes) axes.push_back(pack_quads(axis));
    for (const Pass& pass : stage.passes)
      add_pass(pass, tiling_of(pass, stage.passes.size() == 1, axes, gpu), axes);
    for (size_t index = 0; index < axes.size(); ++index)
      add_axis(static_cast<int>(index), stage.axes[index], axes[index]);
    const auto dither = tables_.add(stage.dither);
    for (GeneralJob& job : params_.jobs) tables_.link(dither, job.destination.dither);
    add_colour_ops(stage.colour, tables_, params_.colour);
  }

  std::string text() const override {
    return concat("cuda general (fp32; tiles of ", params_.jobs[0].tile_quads * kQuad, "x",
                  params_.jobs[0].row_quads * kQuad, ")");
  }

  std::vector<Launch> launches() const override { return {launch_}; }

  void enqueue(const Gpu& gpu, const StageArguments& arguments, CUstream stream) const override {
    GeneralParams params = params_;
    params.source = arguments.source;
    for (size_t pass = 0; pass < targets_.size(); ++pass)
      params.jobs[pass].destination.locate(targets_[pass], arguments.output);
    replace_colour_ops(params.colour, arguments.colour);
    gpu.launch(launch_, &params, stream);
  }

 private:
  void add_pass(const Pass& pass, const GeneralTiling& tiling,
                const std::vector<QuadTables>& axes) {
    GeneralJob& job = params_.jobs[targets_.size()] = describe_general_job(pass);
    targets_.push_back(pass.target);
    job.row_quads = tiling.row_quads;
    job.tiles_down = general_tiles_down(pass.height, tiling.row_quads);
    job.lay_out_sums(tiling.quads);
    for (GeneralRead& read : std::span(job.reads).first(job.read_count)) {
      tables_.add(tile_samples_of(axes[read.read.x_axis], tiling.quads, read.read.shape.channels),
                  read.tile_samples);
    }
    LaunchShape& shape = launch_.shape;
    shape.grid_x = std::max<unsigned>(shape.grid_x, general_tiles_across(pass.width, tiling.quads));
    shape.grid_y += job.tiles_down;
    shape.shared_bytes = std::max<unsigned>(shape.shared_bytes, tiling.shared_bytes);
  }

  // Once, for all the reads that use it.
  void add_axis(int index, const Axis& axis, const QuadTables& packed) {
    const auto quads = tables_.add(std::span(packed.quads));
    const auto weights = tables_.add(std::span(packed.weights));
    const auto lobes = tables_.add(std::span(axis.lobes));
    const auto link = [&](QuadBand& band) {
      tables_.link(quads, band.quads);
      tables_.link(weights, band.weights);
      tables_.link(lobes, band.lobes);
      band.lobe_stride = axis.lobe_stride;
    };
    for (GeneralJob& job : params_.jobs) {
      for (GeneralRead& read : std::span(job.reads).first(job.read_count)) {
        if (read.read.x_axis == index) link(read.along);
        if (read.read.y_axis == index) link(read.down);
      }
    }
  }

  Launch launch_;
  GeneralParams params_;
  std::vector<Target> targets_;
};

}  // namespace

GeneralJob describe_general_job(const Pass& pass) {
  GeneralJob job;
  job.destination.describe(pass);
  std::ranges::copy(pass.bias, job.bias);
  std::ranges::copy(pass.recodes, job.recodes);
  for (const Read& read : reads_of(pass)) job.reads[job.read_count++].read = read;
  return job;
}

std::unique_ptr<StageLaunch> plan_general_launch(const ResampleStage& stage,
                                                 const GpuProperties& gpu) {
  return std::make_unique<GeneralLaunch>(stage, gpu);
}

}  // namespace gs::cuda
