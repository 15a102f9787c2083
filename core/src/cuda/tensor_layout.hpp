// Divides a launch into blocks, and lays out each block's shared memory.
#pragma once

#include <vector>

#include "cuda/band.hpp"
#include "cuda/tables.hpp"
#include "cuda/tensor_precision.hpp"

namespace gs::cuda {

// Reads that one block does together, and where their part of the kernel's parameters is.
struct TensorJob {
  std::span<const Read> reads;
  int groups_per_warp = 1;
  Window* windows = nullptr;  // [read]
  GridPlace* place = nullptr;
};

struct GpuSize {
  int multiprocessors = 0;
  int shared_bytes = 0;  // the most for one block
};

class TensorLayout {
 public:
  // With `equal_steps`, narrow bands are padded to one number of steps along the rows. Throws
  // GPUSCALE_ERROR_UNSUPPORTED if not even the smallest block fits.
  TensorLayout(const Plan& plan, std::vector<TensorJob> jobs, bool equal_steps, GpuSize gpu);

  // Fills in the jobs' windows and places.
  DeviceMemory upload(Precision precision, CUcontext context) const;

  BlockShape block() const { return block_; }
  int blocks_across() const { return size_.blocks_across; }
  int blocks_down() const { return size_.blocks_down; }
  int shared_bytes() const { return static_cast<int>(size_.shared_bytes); }
  int most_steps_along() const;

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
  Size measure(BlockShape block) const;
  BlockShape choose_block(GpuSize gpu) const;

  const Plan& plan_;
  std::vector<TensorJob> jobs_;
  std::vector<std::vector<ReadOutline>> outlines_;  // [job][read]
  BlockShape block_;
  Size size_;
};

}  // namespace gs::cuda
