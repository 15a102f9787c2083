#include "cuda/tour_choice.hpp"

#include <algorithm>
#include <cmath>

#include "base/arithmetic.hpp"

namespace gs::cuda {
namespace {

// A block is 1, 2, 4 or 8 strips wide, and as many groups of rows high.
constexpr int kSides = 4;

// The later pass comes first, because its turns are the longer ones.
std::vector<Task> tasks_of(const Blocking& blocking, int turns, int parts) {
  std::vector<Task> tasks;
  for (int pass = static_cast<int>(blocking.passes.size()) - 1; pass >= 0; --pass) {
    const BlockShape shape = blocking.passes[pass].shape;
    const int own_turns = std::max(turns * shape.down / blocking.passes[0].shape.down, 1);
    for (int turn = 0; turn < shape.down; turn += own_turns) {
      for (int strip = 0; strip < shape.across; ++strip) {
        const auto whole = static_cast<int>(tasks.size()) / parts;
        for (int part = 0; part < parts; ++part)
          tasks.push_back({pass, strip, turn, turn + own_turns, whole, part});
      }
    }
  }
  return tasks;
}

// Every way to share out a block of this shape that the GPU has room for.
std::vector<TourChoice> tours_of(BlockShape shape, const Blocking& blocking, const Room& room) {
  // Without the copy engine, a team waits for its windows. Small ones let others work meanwhile.
  const int most_tasks = room.has_copy_engine ? kMaxTasks : 6;
  const int teams = std::min(blocking.blocks, room.multiprocessors);
  const auto window_bytes = static_cast<int>(blocking.buffer_bytes);
  std::vector<TourChoice> tours;
  const auto add = [&](int turns, const Parts& parts) {
    const int bytes =
        window_bytes + shape.across * shape.down * (parts.count - 1) * blocking.sums_bytes;
    const int buffers =
        std::min({room.shared_bytes / bytes, kMaxBuffers, ceil_div(blocking.blocks, teams)});
    std::vector<Task> tasks = tasks_of(blocking, turns, parts.count);
    if (buffers > 0 && std::ssize(tasks) <= most_tasks)
      tours.push_back({shape, blocking, parts, std::move(tasks), bytes, teams, buffers});
  };
  for (int turns = 1; turns <= shape.down; turns *= 2) add(turns, {});
  for (int count = 2; count * shape.across * shape.down <= most_tasks; ++count) {
    const int steps = ceil_div(blocking.steps_down, count);
    if (ceil_div(blocking.steps_down, steps) == count) add(1, {count, steps, window_bytes});
  }
  return tours;
}

// In microseconds. The constants are fitted to timings of every choice for many jobs on Hopper
// GPUs.
double time_of(const TourChoice& tour, const Room& room) {
  constexpr double kTaskCost = 100;  // in instructions
  constexpr double kPartCost = 700;  // more, as each fetches all the weights along the rows
  constexpr double kBlockCost = 320;
  constexpr double kPerInstruction = 15e-5;  // when warps are plenty
  constexpr double kLatency = 36e-4;         // of an instruction, which other warps can hide
  constexpr double kTail = 10e-4;            // for each instruction of the last task
  constexpr double kPerFirstByte = 28e-6;    // nothing can start without it
  constexpr double kPerByte = 5.5e-6;
  constexpr double kPerLateByte = 7.4e-6;  // more, if it has to wait for its buffer

  const Blocking& blocking = tour.blocking;
  const auto tasks = static_cast<double>(tour.tasks.size());
  double work = kBlockCost + kTaskCost * tasks;
  for (const auto& [shape, turn_cost] : blocking.passes)
    work += 1.0 * shape.across * shape.down * turn_cost;
  if (tour.parts.count > 1)
    work = work * tour.parts.count * tour.parts.steps / blocking.steps_down + kPartCost * tasks;

  const double share = 1.0 * blocking.blocks / room.multiprocessors;
  const double stops = std::ceil(share);
  const double rounds = stops * tasks / std::min<double>(room.warps, tasks * tour.buffers);
  const double computing =
      stops * work * kPerInstruction +
      (std::lerp(rounds, std::ceil(rounds), 0.75) * kLatency + kTail) * work / tasks;
  const double loading =
      static_cast<double>(blocking.buffer_bytes) *
      (kPerFirstByte + share * kPerByte + (stops / tour.buffers - 1) * kPerLateByte);
  // Narrow blocks are slower than this accounts for, and so are warps that copy for themselves.
  return (computing + loading) * (1 + 0.09 / tour.shape.across) * (blocking.fits_boxes ? 1 : 2);
}

// In a batch, other pictures fill the GPU. What counts is that each block has a team to set up, and
// that blocks of a single turn's height fetch many rows twice.
bool wastes_batches(const TourChoice& tour) {
  constexpr int kLeastShares = 8;
  const int shares_down = tour.shape.down * tour.parts.count;
  return shares_down == 1 || tour.shape.across * shares_down < kLeastShares;
}

// The L1 cache, which holds the weights, gets the shared memory that a team leaves. That is worth
// more than buffers beyond those that keep every warp busy.
int buffers_worth_having(const TourChoice& tour, const Room& room) {
  for (const int spared_bytes : {128 << 10, 64 << 10}) {
    const int buffers = (room.shared_bytes - spared_bytes) / tour.buffer_bytes;
    if (2 * std::ssize(tour.tasks) * buffers >= 3 * room.warps)
      return std::min(buffers, tour.buffers);
  }
  return tour.buffers;
}

}  // namespace

std::optional<TourChoice> choose_tour(const Cut& cut, const Room& room, bool serves_batches) {
  std::optional<TourChoice> best;
  double least_time = INFINITY;
  for (int index = 0; index < kSides * kSides; ++index) {
    const BlockShape shape{1 << index % kSides, 1 << index / kSides};
    const std::optional<Blocking> blocking = cut(shape);
    if (!blocking || blocking->buffer_bytes > room.shared_bytes) continue;

    for (TourChoice& tour : tours_of(shape, *blocking, room)) {
      const double time = time_of(tour, room) * (serves_batches && wastes_batches(tour) ? 2 : 1);
      if (time >= least_time) continue;
      best = std::move(tour);
      least_time = time;
    }
  }
  if (best) best->buffers = buffers_worth_having(*best, room);
  return best;
}

}  // namespace gs::cuda
