#include "cuda/tensor/rows_tiling.hpp"

#include <algorithm>
#include <cmath>

namespace gs::cuda {
namespace {

// What one of a job's tiles takes, or one part of such a tile.
struct TileLoad {
  struct OfFeed {
    int steps = 0;
    int tasks_in_a_step = 0;
    int task_cost = 0;   // in instructions
    int step_bytes = 0;  // of shared memory
    int down_tasks = 0;
    int steps_down = 0;  // of each of those
  };

  int blocks = 0;  // of the whole job
  int mma_tiles = 0;
  int sums_bytes = 0;
  std::vector<OfFeed> feeds;

  int shared_bytes(int slabs) const {
    int bytes = sums_bytes;
    for (const OfFeed& feed : feeds) bytes += ceil_div(feed.steps, slabs) * feed.step_bytes;
    return bytes;
  }

  std::optional<int> slabs_within(int bytes) const {
    int least = sums_bytes;
    for (const OfFeed& feed : feeds) least += feed.step_bytes;
    if (least > bytes) return std::nullopt;
    int slabs = 1;
    while (shared_bytes(slabs) > bytes) ++slabs;
    return slabs;
  }
};

TileLoad load_of(const PlannedJob& job, TileShape shape, int parts) {
  constexpr int kTaskCost = 60;
  constexpr int kLineCost = 25;
  const JobTiles tiles(job, shape);
  TileLoad load{tiles.across() * tiles.down() * parts, 0, 0, {}};
  for (const Pass* pass : job.passes)
    load.mma_tiles += tiles.share_of(*pass).across * ceil_div(tiles.share_of(*pass).down, parts);
  for (const PlannedFeed& feed : job.feeds) {
    TileLoad::OfFeed own{longest(tiles.steps_of(feed)), tiles.tasks_in_a_step(feed)};
    int steps_along = 0;
    for (const FeedUse& use : feed.uses) {
      const TileShape share = tiles.share_of(*use.pass);
      const int lines = share.across * feed.params.channels;
      own.step_bytes += lines * kMmaTileBytes;
      own.down_tasks += lines * share.down;
      own.steps_down = std::max(own.steps_down, use.y.steps);
      steps_along = std::max(steps_along, use.x.steps);
    }
    if (feed.groups_at_once > 1)
      steps_along = std::max(
          steps_along, ceil_div(longest(tiles.columns_of(feed)), kGroup * own.tasks_in_a_step));
    steps_along = round_up(ceil_div(steps_along, parts), feed.quads_at_once);
    own.task_cost = kTaskCost + kLineCost * feed.groups_at_once * feed.params.channels +
                    steps_along * feed.step_cost;
    load.sums_bytes += own.down_tasks * kMmaTileBytes;
    load.feeds.push_back(own);
  }
  return load;
}

// In instructions.
struct TileCost {
  double of_all = 0;
  double of_busiest = 0;  // warp
};

TileCost cost_of(const TileLoad& load, int slabs, int warps, bool has_colour) {
  constexpr int kSetUpCost = 100;  // for each warp and slab
  constexpr int kDownTaskCost = 40;
  constexpr int kDownStepCost = 14;
  const int write_cost = has_colour ? 550 : 250;
  TileCost cost;
  const auto add_phase = [&](int tasks, double work, int times) {
    cost.of_all += times * work;
    if (tasks > 0) cost.of_busiest += times * ceil_div(tasks, warps) * work / tasks;
  };
  int along_tasks = 0;
  int down_tasks = 0;
  double along = 0;
  double down = 0;
  for (const TileLoad::OfFeed& feed : load.feeds) {
    along_tasks += ceil_div(feed.steps, slabs) * feed.tasks_in_a_step;
    along += 1.0 * feed.steps / slabs * feed.tasks_in_a_step * feed.task_cost;
    down_tasks += feed.down_tasks;
    down += feed.down_tasks * (kDownTaskCost + 1.0 * kDownStepCost * feed.steps_down / slabs);
  }
  add_phase(warps, warps * kSetUpCost, slabs + 1);
  add_phase(along_tasks, along, slabs);
  add_phase(down_tasks, down, slabs);
  add_phase(load.mma_tiles, load.mma_tiles * write_cost, 1);
  return cost;
}

// In instructions of a multiprocessor, when it has warps enough. Empty if a tile does not fit.
std::optional<double> plan_slabs(const std::vector<TileLoad>& loads, KernelId kernel,
                                 const GpuProperties& gpu, RowsTiling& tiling) {
  // These are fitted on an H100.
  constexpr double kLatency = 22;          // of an instruction that a warp waits for
  constexpr double kClusterCost = 15'000;  // of its barriers, and of adding up the parts
  const int at_once = kKernels[kernel].warps / tiling.warps;
  // The rest is left to the L1 cache, which every source pixel goes through.
  const int room = (gpu.shared_bytes * 7 / 8 + gpu.reserved_shared_bytes()) / at_once -
                   gpu.reserved_shared_bytes();
  const bool has_colour =
      kernel == kernel_named("rows_colour") || kernel == kernel_named("rows_light");
  int blocks = 0;
  for (const TileLoad& load : loads) blocks += load.blocks;

  TileCost mean;
  TileCost most;
  for (size_t job = 0; job < loads.size(); ++job) {
    const std::optional<int> slabs = loads[job].slabs_within(room);
    if (!slabs) return std::nullopt;
    tiling.slabs[job] = *slabs;
    const TileCost cost = cost_of(loads[job], *slabs, tiling.warps, has_colour);
    const double share = 1.0 * loads[job].blocks / blocks;
    mean = {mean.of_all + share * cost.of_all, mean.of_busiest + share * cost.of_busiest};
    most = {std::max(most.of_all, cost.of_all), std::max(most.of_busiest, cost.of_busiest)};
  }
  // A cluster lies within one group of multiprocessors, so large ones leave some of them idle.
  constexpr double kUsedByLargeClusters = 0.91;
  const double on_each =
      blocks / (gpu.multiprocessors * (tiling.parts > 2 ? kUsedByLargeClusters : 1));
  const double later_waves = std::max(on_each / at_once - 1, 0.0);
  return most.of_all + (std::ceil(on_each) - 1) * mean.of_all +
         kLatency * (most.of_busiest + later_waves * mean.of_busiest) +
         (tiling.parts > 1 ? kClusterCost : 0);
}

bool suits(const RowsWork& work, TileShape shape) {
  return std::ranges::all_of(work.jobs, [&](const PlannedJob& job) {
    const Pass& first = *job.passes.front();
    const Pass& last = *job.passes.back();
    return shape.across * first.step_x % last.step_x == 0 &&
           shape.down * first.step_y % last.step_y == 0;
  });
}

// Parts are for tiles that cannot be narrower, and that are too few for the GPU.
int most_parts_of(const RowsWork& work, TileShape shape, const GpuProperties& gpu) {
  for (int across = 1; across < shape.across; ++across) {
    if (suits(work, {across, shape.down})) return 1;
  }
  const JobTiles tiles(work.jobs.back(), shape);
  const bool are_few = tiles.across() * tiles.down() < 2 * gpu.multiprocessors;
  return are_few && work.keeps_bound_in_parts ? std::min(gpu.cluster_blocks, kMostClusterBlocks)
                                              : 1;
}

}  // namespace

JobTiles::JobTiles(const PlannedJob& job, TileShape shape)
    : first_(job.passes[0]),
      shape_(shape),
      across_(ceil_div(first_->width, shape.across * kGroup)),
      down_(ceil_div(first_->height, shape.down * kGroup)) {}

TileShape JobTiles::share_of(const Pass& pass) const {
  return {shape_.across * first_->step_x / pass.step_x, shape_.down * first_->step_y / pass.step_y};
}

std::vector<Span> JobTiles::columns_of(const PlannedFeed& feed) const {
  std::vector<Span> columns(across_);
  for (const FeedUse& use : feed.uses) widen_windows(use.x, share_of(*use.pass).across, 1, columns);
  return columns;
}

std::vector<Span> JobTiles::steps_of(const PlannedFeed& feed) const {
  std::vector<Span> rows(down_);
  for (const FeedUse& use : feed.uses) widen_windows(use.y, share_of(*use.pass).down, 1, rows);
  for (Span& span : rows) span = {span.first / kGroup, ceil_div(span.count, kGroup)};
  return rows;
}

int JobTiles::tasks_in_a_step(const PlannedFeed& feed) const {
  int groups = 0;
  for (const FeedUse& use : feed.uses) groups += share_of(*use.pass).across;
  return ceil_div(groups, feed.groups_at_once);
}

std::optional<RowsTiling> choose_rows_tiling(const RowsWork& work, const GpuProperties& gpu) {
  std::optional<RowsTiling> best;
  double least_time = INFINITY;
  const auto consider = [&](TileShape shape, int parts) {
    std::vector<TileLoad> loads;
    loads.reserve(work.jobs.size());
    for (const PlannedJob& job : work.jobs) loads.push_back(load_of(job, shape, parts));
    for (const int at_once : {1, 2, 3, 4}) {
      RowsTiling tiling{shape, kKernels[work.kernel].warps / at_once, parts};
      const std::optional<double> time = plan_slabs(loads, work.kernel, gpu, tiling);
      if (!time || *time >= least_time) continue;
      best = tiling;
      least_time = *time;
    }
  };
  for (const int across : {1, 2, 3, 4}) {
    for (const int down : {1, 2, 3, 4, 6, 8, 12}) {
      const TileShape shape{across, down};
      if (!suits(work, shape)) continue;
      const int most_parts = most_parts_of(work, shape, gpu);
      for (int parts = 1; parts <= most_parts; parts *= 2) consider(shape, parts);
    }
  }
  return best;
}

}  // namespace gs::cuda
