#include "cuda/tensor/schedule_choice.hpp"

#include <algorithm>
#include <cmath>

#include "base/arithmetic.hpp"

namespace gs::cuda {
namespace {

// A tile is 1, 2, 4 or 8 strips wide, and as many groups of rows high.
constexpr int kSides = 4;

// The later pass comes first, because its row groups are the longer ones.
std::vector<Task> tasks_of(const Tiling& tiling, int row_groups, int split_k) {
  std::vector<Task> tasks;
  for (int pass = static_cast<int>(tiling.passes.size()) - 1; pass >= 0; --pass) {
    const TileShape shape = tiling.passes[pass].shape;
    const int own_row_groups = std::max(row_groups * shape.down / tiling.passes[0].shape.down, 1);
    for (int row_group = 0; row_group < shape.down; row_group += own_row_groups) {
      for (int strip = 0; strip < shape.across; ++strip) {
        const auto reduction = static_cast<int>(tasks.size()) / split_k;
        for (int slice = 0; slice < split_k; ++slice)
          tasks.push_back({pass, strip, row_group, row_group + own_row_groups, reduction, slice});
      }
    }
  }
  return tasks;
}

// Every way to share out a tile of this shape that the GPU has room for.
std::vector<ScheduleChoice> schedules_of(TileShape shape, const Tiling& tiling,
                                         const Capacity& capacity) {
  // Without TMA, a thread block waits for its windows. Small ones let others work meanwhile.
  const int most_tasks = capacity.has_tma ? kMaxTasks : 6;
  const int thread_blocks = std::min(tiling.tiles, capacity.multiprocessors);
  const auto window_bytes = static_cast<int>(tiling.buffer_bytes);
  std::vector<ScheduleChoice> choices;
  const auto add = [&](int row_groups, const SplitK& split_k) {
    const int bytes =
        window_bytes + shape.across * shape.down * (split_k.count - 1) * tiling.sums_bytes;
    const int buffers = std::min(
        {capacity.shared_bytes / bytes, kMaxBuffers, ceil_div(tiling.tiles, thread_blocks)});
    std::vector<Task> tasks = tasks_of(tiling, row_groups, split_k.count);
    if (buffers > 0 && std::ssize(tasks) <= most_tasks)
      choices.push_back({shape, tiling, split_k, std::move(tasks), bytes, thread_blocks, buffers});
  };
  for (int row_groups = 1; row_groups <= shape.down; row_groups *= 2) add(row_groups, {});
  for (int count = 2; count * shape.across * shape.down <= most_tasks; ++count) {
    const int steps = ceil_div(tiling.steps_down, count);
    if (ceil_div(tiling.steps_down, steps) == count) add(1, {count, steps, window_bytes});
  }
  return choices;
}

// In microseconds. The constants are fitted to timings of every choice for many jobs on Hopper
// GPUs.
double time_of(const ScheduleChoice& choice, const Capacity& capacity) {
  // In instructions. Each slice fetches all the weights along the rows.
  constexpr double kSliceCost = 700;
  constexpr double kPerInstruction = 15e-5;  // when warps are plenty
  constexpr double kLatency = 36e-4;         // of an instruction, which other warps can hide
  constexpr double kTail = 10e-4;            // for each instruction of the last task
  constexpr double kPerFirstByte = 28e-6;    // nothing can start without it
  constexpr double kPerByte = 5.5e-6;
  constexpr double kPerLateByte = 7.4e-6;  // more, if it has to wait for its buffer

  const Tiling& tiling = choice.tiling;
  const auto tasks = static_cast<double>(choice.tasks.size());
  double work = tiling.overheads.tile + tiling.overheads.task * tasks;
  for (const auto& [shape, row_group_cost] : tiling.passes)
    work += 1.0 * shape.across * shape.down * row_group_cost;
  if (choice.split_k.count > 1)
    work =
        work * choice.split_k.count * choice.split_k.steps / tiling.steps_down + kSliceCost * tasks;

  const double share = 1.0 * tiling.tiles / capacity.multiprocessors;
  const double iterations = std::ceil(share);
  const double rounds =
      iterations * tasks / std::min<double>(capacity.warps, tasks * choice.buffers);
  const double computing =
      iterations * work * kPerInstruction +
      (std::lerp(rounds, std::ceil(rounds), 0.75) * kLatency + kTail * tiling.overheads.tail) *
          work / tasks;
  const double loading =
      static_cast<double>(tiling.buffer_bytes) *
      (kPerFirstByte + share * kPerByte + (iterations / choice.buffers - 1) * kPerLateByte);
  // Narrow tiles are slower than this accounts for, and so are warps that copy for themselves.
  return (computing + loading) * (1 + 0.09 / choice.shape.across) * (tiling.fits_boxes ? 1 : 2);
}

// In a grouped launch, other pictures fill the GPU. What counts is that each tile has a thread
// block to set up, and that tiles of a single row group's height fetch many rows twice.
bool wastes_a_grouped_launch(const ScheduleChoice& choice) {
  constexpr int kLeastShares = 8;
  const int shares_down = choice.shape.down * choice.split_k.count;
  return shares_down == 1 || choice.shape.across * shares_down < kLeastShares;
}

// The L1 cache, which holds the weights, gets the shared memory that a thread block leaves. That is
// worth more than buffers beyond those that keep every warp busy.
int buffers_worth_having(const ScheduleChoice& choice, const Capacity& capacity) {
  for (const int spared_bytes : {128 << 10, 64 << 10}) {
    const int buffers = (capacity.shared_bytes - spared_bytes) / choice.buffer_bytes;
    if (2 * std::ssize(choice.tasks) * buffers >= 3 * capacity.warps)
      return std::min(buffers, choice.buffers);
  }
  return choice.buffers;
}

}  // namespace

std::optional<ScheduleChoice> choose_schedule(const Tiler& cut, const Capacity& capacity,
                                              bool may_be_grouped) {
  std::optional<ScheduleChoice> best;
  double least_time = INFINITY;
  for (int index = 0; index < kSides * kSides; ++index) {
    const TileShape shape{1 << index % kSides, 1 << index / kSides};
    const std::optional<Tiling> tiling = cut(shape);
    if (!tiling || tiling->buffer_bytes > capacity.shared_bytes) continue;

    for (ScheduleChoice& choice : schedules_of(shape, *tiling, capacity)) {
      const double time =
          time_of(choice, capacity) * (may_be_grouped && wastes_a_grouped_launch(choice) ? 2 : 1);
      if (time >= least_time) continue;
      best = std::move(choice);
      least_time = time;
    }
  }
  if (best) best->buffers = buffers_worth_having(*best, capacity);
  return best;
}

}  // namespace gs::cuda
