#include "cuda/general/batch_launch.hpp"

#include <algorithm>
#include <utility>

#include "cuda/fill/params.hpp"
#include "cuda/general/batch_weights.hpp"
#include "cuda/general/general_launch.hpp"
#include "cuda/general/tiling.hpp"

namespace gs::cuda {
namespace {

// The tables of one picture may be more. This also keeps the count of tiles within a grid.
constexpr size_t kMostWorkspaceBytes = 32 << 20;

SpecimenPass describe(const Pass& pass, const ResampleStage& stage) {
  SpecimenPass described{
      {describe_general_job(pass), {}}, pass.target, pass.step_x, pass.step_y, {}};
  const auto reads = reads_of(pass);
  for (size_t index = 0; index < reads.size(); ++index) {
    const Read& read = reads[index];
    const auto first = std::ranges::find_if(reads, [&](const Read& other) {
      return other.x_axis == read.x_axis && other.y_axis == read.y_axis;
    });
    described.reads[index] = {stage.axes[read.x_axis].geometry, stage.axes[read.y_axis].geometry,
                              static_cast<int>(first - reads.begin())};
  }
  return described;
}

}  // namespace

BatchSpecimen make_batch_specimen(const Plan& plan) {
  const ResampleStage& stage = plan.last_stage();
  BatchSpecimen specimen;
  for (const Pass& pass : stage.passes)
    specimen.passes[specimen.pass_count++] = describe(pass, stage);
  specimen.has_colour = stage.colour.has_value();
  specimen.kernel = plan.recipe.kernel;
  specimen.needs_exact_sums = plan.recipe.needs_exact_sums();
  if (const auto* fill = std::get_if<FillStage>(&plan.stages.front().work)) specimen.fill = *fill;
  return specimen;
}

BatchLaunch::BatchLaunch(const GpuProperties& gpu, size_t picture_count)
    : thread_blocks_each_(1.0 * gpu.multiprocessors * general_occupancy(gpu).thread_blocks /
                          static_cast<double>(std::min<size_t>(picture_count, kMaxBatchPictures))),
      most_shared_bytes_(general_occupancy(gpu).shared_bytes - kJobSharedBytes) {}

void BatchLaunch::add(const BatchSpecimen& specimen, const BatchSpecimen* on_device,
                      const Recipe& recipe, const Frame& source, const Frame& output) {
  BatchPicture& picture = pictures_.pictures[picture_count_];
  picture.specimen = on_device;
  picture.geometry = {recipe.source.width, recipe.source.height, recipe.framing.view.x,
                      recipe.framing.view.y, placement_of(recipe)};
  std::ranges::copy(source.planes, picture.source);
  std::ranges::copy(output.planes, picture.output);
  for (int pass = 0; pass < specimen.pass_count; ++pass) add_pass(specimen, pass, picture);
  ++picture_count_;

  has_colour_ |= specimen.has_colour;
  most_passes_ = std::max<unsigned>(most_passes_, specimen.pass_count);
  most_filled_planes_ = std::max(most_filled_planes_, specimen.fill.plane_count);
  if (specimen.fill.plane_count > 0)
    tallest_filled_ = std::max(tallest_filled_, recipe.output.height);
}

void BatchLaunch::add_pass(const BatchSpecimen& specimen, int pass_index, BatchPicture& picture) {
  const SpecimenPass& pass = specimen.passes[pass_index];
  const GeneralJob& job = pass.job.general;
  std::vector<std::pair<AxisSampling, AxisSampling>> axes;
  axes.reserve(job.read_count);
  for (int read = 0; read < job.read_count; ++read) {
    axes.emplace_back(
        sampling_of(pass, read, BandDirection::kAlong, picture.geometry, specimen.kernel),
        sampling_of(pass, read, BandDirection::kDown, picture.geometry, specimen.kernel));
  }

  const PassExtent extent = extent_of(pass, picture.geometry.placement);
  const int width = ceil_div(extent.width, pass.step_x);
  const int height = ceil_div(extent.height, pass.step_y);
  const GeneralTiling tiling = choose_tiling(
      width, height, job.row_quads, job.read_count, {thread_blocks_each_, most_shared_bytes_},
      [&](int read, int quads) {
        const auto& [along, down] = axes[read];
        const int channels = job.reads[read].read.shape.channels;
        return ReadExtent{channels, along.most_sources_of(quads * kQuad) * channels + kQuad - 1,
                          along.most_sources_of(kQuad), down.most_sources_of(kQuad)};
      });
  picture.tile_quads[pass_index] = tiling.quads;
  shared_bytes_ = std::max<unsigned>(shared_bytes_, tiling.shared_bytes);
  tiles_.first_tiles[tiles_.job_count++] = tile_count_;
  tile_count_ +=
      general_tiles_across(width, tiling.quads) * general_tiles_down(height, job.row_quads);

  TableRoom room(0);
  for (int read = 0; read < job.read_count; ++read) {
    GeneralRead adapted = job.reads[read];
    adapt_read(axes[read].first, axes[read].second, tiling.quads,
               pass.reads[read].tables_of < read ? &job.reads[read] : nullptr, room, adapted);
  }
  job_offsets_[picture_count_][pass_index] = workspace_bytes_;
  workspace_bytes_ += room.bytes();
}

bool BatchLaunch::is_full() const {
  return picture_count_ == kMaxBatchPictures || workspace_bytes_ >= kMostWorkspaceBytes;
}

void BatchLaunch::place_in(std::byte* workspace) {
  const BatchJob** next = tiles_.jobs;
  for (unsigned index = 0; index < picture_count_; ++index) {
    BatchPicture& picture = pictures_.pictures[index];
    for (int pass = 0; pass < kMaxPasses && picture.tile_quads[pass] > 0; ++pass)
      *next++ = picture.jobs[pass] =
          reinterpret_cast<BatchJob*>(workspace + job_offsets_[index][pass]);
  }
}

std::vector<BatchLaunch::Step> BatchLaunch::steps() const {
  std::vector<Step> steps{
      {{kernel_named("general_batch_weights"),
        {.grid_x = picture_count_,
         .grid_y = most_passes_,
         .threads = threads_of("general_batch_weights")}},
       &pictures_},
      {{has_colour_ ? kernel_named("general_batch_colour") : kernel_named("general_batch"),
        {.grid_x = tile_count_, .threads = kGeneralThreads, .shared_bytes = shared_bytes_}},
       &tiles_}};
  if (most_filled_planes_ > 0) {
    // Its thread blocks take several turns each, since the other pictures fill the GPU.
    LaunchShape shape = fill_shape(most_filled_planes_, tallest_filled_);
    shape.grid_x = std::min(shape.grid_x, static_cast<unsigned>(thread_blocks_each_) + 1);
    shape.grid_z = picture_count_;
    steps.push_back({{kernel_named("fill_batch"), shape}, &pictures_});
  }
  return steps;
}

}  // namespace gs::cuda
