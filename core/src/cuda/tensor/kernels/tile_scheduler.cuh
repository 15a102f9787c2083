// The persistent tile scheduler. It takes the warps of a thread block through their share of the
// output tiles, and has each tile's source windows ready. A warp takes the next task when it is
// free.
//
// With TMA, a thread block takes many tiles through a ring of buffers, and the later ones
// arrive while it works. Without it, the grid has a thread block for each tile.
#pragma once

#include "cuda/tensor/kernels/tma.cuh"

namespace gs::cuda {

// The groups of rows that a task has in the picture, if any.
struct RowGroups {
  unsigned first;
  unsigned end;

  GS_INLINE RowGroups(const Task& task, unsigned first_of_tile, const Destination& destination)
      : first(first_of_tile + task.first_row_group),
        end(min(first_of_tile + task.end_row_group, (destination.height + kGroup - 1U) / kGroup)) {}
};

// When the next kernel may be launched. One that measures the next frame should come late, so that
// the samples which it prefetches stay in the cache.
enum class NextLaunch { kAtFirstTile, kAtLastTile };

// `Locate` gives the TilePlace of a tile's number.
template <class Locate, NextLaunch kNextLaunch = NextLaunch::kAtFirstTile>
class TileScheduler {
 public:
  GS_INLINE TileScheduler(const Schedule& schedule, Locate locate)
      : schedule_(schedule), locate_(locate), task_(warp_in_block()) {
    if (threadIdx.x == 0) *tasks_taken() = warps();
#if __CUDA_ARCH__ >= 900
    if (schedule.uses_tma) {
      fill_buffers();
      return;
    }
#endif
    const TilePlace tile = locate(blockIdx.x);
#pragma unroll 1
    for (int index = 0; index < tile.window_count; ++index) {
      const WindowCopy copy(tile.windows[index], tile);
      wait_for_earlier_work(schedule_.starts_at_once);
      copy.start(tile.windows[index], schedule.first_buffer);
    }
    if (is_over()) WindowCopy::finish();
  }

  GS_INLINE bool is_over() const { return tile_at(iteration()) >= schedule_.tiles; }

  GS_INLINE TilePlace place() const { return locate_(tile_at(iteration())); }
  GS_INLINE const Task& task() const {
    return schedule_.tasks[schedule_.task_count.remainder_of(task_)];
  }

  GS_INLINE int buffer_index() const { return schedule_.buffers.remainder_of(iteration()); }
  GS_INLINE uint32_t buffer_address() const {
    return hidden(shared_address(offset_of(buffer_index())));
  }

  // How often the present buffer was filled before.
  GS_INLINE unsigned use() const { return schedule_.buffers.quotient_of(iteration()); }

  // Also waits for the previous kernel, which may still use the output.
  GS_INLINE void await_windows() const {
    // Only now, so that the first task's tables have arrived meanwhile.
    if ((__CUDA_ARCH__ < 900 || !schedule_.uses_tma) && task_ < warps()) WindowCopy::finish();
#if __CUDA_ARCH__ >= 900
    wait_to_start(iteration());
    if (schedule_.uses_tma) own_buffer().await(use(), schedule_.task_count.value);
#endif
  }

  // Each task must call this once it has read its last sample. The last to do so refills the
  // buffer.
  GS_INLINE void release_windows() const {
#if __CUDA_ARCH__ >= 900
    const unsigned later = tile_at(iteration() + schedule_.buffers.value);
    if (later < schedule_.tiles && own_buffer().release(use(), schedule_.task_count.value))
      Corners(locate_(later)).fetch_into(own_buffer());
#endif
  }

  GS_INLINE void next() { task_ = count_up(tasks_taken()); }

 private:
  static GS_INLINE unsigned warps() { return blockDim.x / kWarpSize; }
  static GS_INLINE unsigned* tasks_taken() { return reinterpret_cast<unsigned*>(shared_memory); }
  static GS_INLINE unsigned tile_at(unsigned iteration) {
    return blockIdx.x + iteration * gridDim.x;
  }

  // How many tiles the thread block has had before this task's.
  GS_INLINE unsigned iteration() const { return schedule_.task_count.quotient_of(task_); }

  GS_INLINE int offset_of(int buffer) const {
    return schedule_.first_buffer + buffer * schedule_.buffer_bytes;
  }

#if __CUDA_ARCH__ >= 900
  GS_INLINE void wait_to_start(unsigned iteration) const {
    if (!schedule_.starts_at_once) wait_for_previous_kernel();
    if (kNextLaunch == NextLaunch::kAtFirstTile || tile_at(iteration + 1) >= schedule_.tiles)
      launch_dependents();
  }

  GS_INLINE Buffer buffer(int index) const { return {index, offset_of(index)}; }
  GS_INLINE Buffer own_buffer() const { return buffer(buffer_index()); }

  // One warp asks for the windows in order, so that the first arrive first.
  GS_INLINE void fill_buffers() const {
    const bool fills = task_ == warps() - 1;
    const auto each_buffer = [&](unsigned most, auto action) {
#pragma unroll 1
      for (unsigned iteration = 0;
           fills && iteration < most && tile_at(iteration) < schedule_.tiles; ++iteration)
        action(buffer(iteration), locate_(tile_at(iteration)));
    };
    each_buffer(schedule_.buffers.value, [](const Buffer& buffer, const TilePlace& tile) {
      buffer.set_up(tile.window_count);
    });
    __syncthreads();
    each_buffer(1, [](const Buffer&, const TilePlace& tile) { Corners(tile).prefetch(); });
    each_buffer(schedule_.buffers.value, [this](const Buffer& buffer, const TilePlace& tile) {
      const Corners corners(tile);
      wait_to_start(0);
      corners.fetch_into(buffer);
    });
  }
#endif

  const Schedule& schedule_;
  Locate locate_;
  unsigned task_;  // counts through all the thread block's tiles
};

}  // namespace gs::cuda
