#include "cuda/tensor/tensor_launch.hpp"

#include <algorithm>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/error.hpp"
#include "cuda/tensor/rows_launch.hpp"

namespace gs::cuda {
namespace {

// Whether a launch for each picture would take much of its time. A larger picture fills the GPU by
// itself, and is faster with TMA.
bool is_worth_grouping(const ResampleStage& stage) {
  const auto is_small = [](const Image& image) {
    return int64_t{image.width} * image.height <= 640 * 480;
  };
  return is_small(stage.recipe.source) && is_small(stage.recipe.output);
}

void check_source_and_colour(const ResampleStage& stage) {
  if (!stage.recipe.source.format->is_writable())
    throw unsupported("the tensor cores cannot read packed YUV");
  if (stage.colour && stage.recipe.tones.classic)
    throw unsupported("the tensor cores have no kernel for FFmpeg's tone curves");
}

// Of any plane. Subsampling chroma doubles its ratio.
double most_shrinking_of(const ResampleStage& stage) {
  return std::ranges::max_element(stage.axes, {}, &Axis::step)->step;
}

std::unique_ptr<TensorLaunch> plan_with_windows(const TensorStage& work, const GpuProperties& gpu) {
  if (auto planes = plan_planes_launch(work, gpu)) return planes;
  return plan_pixels_launch(work, gpu);
}

}  // namespace

double shrinking_of(const ResampleStage& stage) {
  const Read& read = stage.passes[0].reads[0];
  return std::max(stage.axes[read.x_axis].step, stage.axes[read.y_axis].step);
}

TileShape TensorLaunch::plan_schedule(const TableSource& source, const GpuProperties& gpu,
                                      KernelId kernel, int own_bytes, const Tiler& tiler,
                                      Schedule& schedule) {
  schedule.first_buffer = round_up(kSchedulerBytes + own_bytes, kWindowAlignment);
  const Capacity capacity{gpu.has_tma(), gpu.multiprocessors, kKernels[kernel].warps,
                          gpu.dynamic_shared_bytes(kernel) - schedule.first_buffer};
  const bool may_be_grouped = has_grouped_twin(kernel) && is_worth_grouping(source.stage);
  const std::optional<ScheduleChoice> choice = choose_schedule(tiler, capacity, may_be_grouped);
  if (!choice) throw unsupported("the kernel is too wide at this ratio for the tensor cores");

  const int tasks = static_cast<int>(choice->tasks.size());
  schedule.tiles = choice->tiling.tiles;
  schedule.uses_tma = gpu.has_tma() && choice->tiling.fits_boxes;
  schedule.task_count = Divisor(tasks);
  schedule.buffers = Divisor(choice->buffers);
  schedule.buffer_bytes = choice->buffer_bytes;
  schedule.split_k = choice->split_k;
  std::ranges::copy(choice->tasks, schedule.tasks);

  const auto launch_of = [&](unsigned thread_blocks, unsigned warps, unsigned buffers) {
    return Launch{kernel,
                  {.grid_x = thread_blocks,
                   .threads = warps * kWarpSize,
                   .shared_bytes = schedule.first_buffer + buffers * schedule.buffer_bytes,
                   .is_dependent = gpu.has_dependent_launch()}};
  };
  constexpr int kLeastTasksDuringALoad = 10;
  const bool is_one_round = choice->tiling.tiles <= choice->buffers * choice->thread_blocks;
  is_starved_ = !is_one_round && tasks * (choice->buffers - 1) < kLeastTasksDuringALoad;
  // Split-K makes up for it in the planes kernel, and other pictures do in a grouped launch. The
  // kernels for HDR's luma and chroma are quicker than the row kernel even so.
  constexpr int kLeastTasksOnEach = 10;
  const KernelVariant& variant = kKernels[kernel];
  has_few_tasks_ = variant.family == KernelFamily::kPixels && !may_be_grouped &&
                   !variant.pixels.makes_luma_and_chroma() &&
                   std::cmp_less(schedule.tiles, kLeastTasksOnEach * gpu.multiprocessors / tasks);
  if (schedule.uses_tma) {
    // When all tiles are loaded at once, warps beyond their tasks would only delay the start.
    const int warps =
        is_one_round ? std::clamp(tasks * choice->buffers, 4, capacity.warps) : capacity.warps;
    persistent_ = launch_of(choice->thread_blocks, warps, choice->buffers);
  }
  // Several thread blocks should share a multiprocessor, so that some work while others wait.
  const int at_once = std::min(capacity.shared_bytes / schedule.buffer_bytes, 4);
  copying_ = launch_of(schedule.tiles, std::min(tasks, capacity.warps / at_once), 1);
  const KernelId twin = kernel + 1;
  if (may_be_grouped &&
      std::cmp_less_equal(copying_.shape.shared_bytes, gpu.dynamic_shared_bytes(twin))) {
    grouped_ = GroupedForm{{twin, copying_.shape}};
  }

  const LaunchShape usual = persistent_.value_or(copying_).shape;
  text_ = concat("cuda tensor (", to_text(source.precision), "; ", kKernels[kernel].name, "; ",
                 schedule.tiles, " tiles of ", tasks, " tasks; ", usual.grid_x,
                 " thread blocks of ", usual.threads / kWarpSize, " warps with ",
                 persistent_ ? choice->buffers : 1, " x ", schedule.buffer_bytes, " bytes)");
  return choice->shape;
}

std::vector<Launch> TensorLaunch::launches() const {
  std::vector<Launch> all{copying_};
  if (persistent_) all.push_back(*persistent_);
  if (grouped_) all.push_back(grouped_->launch);
  return all;
}

std::unique_ptr<StageLaunch> plan_tensor_launch(const ResampleStage& stage,
                                                const GpuProperties& gpu) {
  check_source_and_colour(stage);
  std::vector<HalfAxis> rounded = round_axes(stage, gpu);
  const std::optional<Precision> precision = precision_for(stage, rounded);
  if (!precision) throw beyond_the_bound(stage);
  const TensorStage work{{stage, std::move(rounded)}, *precision};
  const auto with_windows = [&] { return plan_with_windows(work, gpu); };
  const auto by_rows = [&] { return plan_rows_launch(work, gpu); };

  // Between these ratios, windows are quicker as long as they keep the warps at work.
  constexpr double kAlwaysWindows = 4;
  constexpr double kAlwaysRows = 8;
  if (shrinking_of(stage) > kAlwaysRows) {
    auto rows = unless_unsupported(by_rows);
    return rows ? std::move(rows) : with_windows();
  }
  auto windows = unless_unsupported(with_windows);
  if (!windows) return by_rows();
  const bool leaves_warps_idle =
      (windows->is_starved() && shrinking_of(stage) > kAlwaysWindows) ||
      (windows->has_few_tasks() && most_shrinking_of(stage) > kAlwaysWindows);
  if (!leaves_warps_idle) return windows;
  auto rows = unless_unsupported(by_rows);
  return rows ? std::move(rows) : std::move(windows);
}

std::unique_ptr<StageLaunch> plan_tensor_launch(const ResampleStage& decoding,
                                                const ResampleStage& stage,
                                                const GpuProperties& gpu) {
  check_source_and_colour(decoding);
  check_source_and_colour(stage);
  return plan_rows_launch(decoding, stage, gpu);
}

}  // namespace gs::cuda
