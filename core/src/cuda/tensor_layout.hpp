// Divides a launch into blocks, and lays out each block's shared memory.
#pragma once

#include <vector>

#include "cuda/band.hpp"
#include "cuda/gpu.hpp"
#include "cuda/tables.hpp"
#include "cuda/tensor_precision.hpp"

namespace gs::cuda {

// Reads that one block does together, and where their part of the kernel's parameters is.
struct TensorJob {
  const Pass* pass = nullptr;
  std::span<const Read> reads;
  int groups_per_warp = 1;
  Window* windows = nullptr;   // [read]
  GridPlace* place = nullptr;  // null where the job has the grid to itself
};

// What a kernel asks of its layout.
struct KernelHabits {
  bool equal_steps = false;  // narrow bands are padded to one number of steps along the rows
  int resident_blocks = 0;   // that its registers allow on one multiprocessor
};

class TensorLayout {
 public:
  // Throws GPUSCALE_ERROR_UNSUPPORTED if not even the smallest block fits.
  TensorLayout(const Gpu& gpu, const Stage& stage, std::vector<TensorJob> jobs,
               KernelHabits habits);

  // Fills in the jobs' windows and places, but for what `upload` does when it finishes.
  void fill_in(const std::vector<HalfAxis>& rounded, Precision precision,
               TableUpload& upload) const;

  int row_groups() const { return block_.row_groups; }
  int most_steps_along() const;

  // `function` is allowed all the shared memory that any plan may need.
  Launch launch_of(CUfunction function) const;

 private:
  struct ReadOutline {
    BandOutline x, y;
  };

  struct ReadBlocks {
    BandBlocks x, y;
    int shared_pitch = 0;

    int64_t shared_bytes() const { return int64_t{shared_pitch} * y.reach; }
  };

  struct Size {
    int blocks_across = 0;
    int blocks_down = 0;
    int blocks = 0;
    int64_t shared_bytes = 0;
  };

  ReadBlocks cut(size_t job, size_t read, BlockShape block) const;
  Size measure(size_t job, BlockShape block) const;
  Size measure(BlockShape block) const;
  BlockShape choose_block(int resident_blocks) const;

  const Gpu& gpu_;
  const Stage& stage_;
  std::vector<TensorJob> jobs_;
  std::vector<std::vector<ReadOutline>> outlines_;  // [job][read]
  BlockShape block_;
};

}  // namespace gs::cuda
