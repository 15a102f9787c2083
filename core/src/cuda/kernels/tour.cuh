// Takes a block of threads through its share of the picture's blocks, and has their windows ready.
#pragma once

#include "cuda/kernels/engine.cuh"

namespace gs::cuda {

struct BlockPlace {
  int x;
  int y;
};

// Without the copy engine, the grid has a block of threads for each block of the picture. With it,
// a block of threads may take many, and the next ones arrive while it works.
class Tour {
 public:
  // Waits for earlier work.
  GS_INLINE explicit Tour(const PixelsParams& params) : params_(params), block_(blockIdx.x) {
#if __CUDA_ARCH__ >= 900
    if (is_mapped()) {
      fill_buffers();
      return;
    }
#endif
#pragma unroll 1
    for (int index = 0; index < params.window_count; ++index) {
      const WindowCopy copy(params.windows[index], place().x, place().y);
      wait_for_earlier_work();
      copy.start(params.windows[index]);
    }
    WindowCopy::finish();
  }

  GS_INLINE BlockPlace place() const { return place_of(block_); }

  // Of this block's windows, in shared memory.
  GS_INLINE int offset() const { return done_ % kBuffers * params_.buffer_bytes; }

  GS_INLINE void await_windows() const {
#if __CUDA_ARCH__ >= 900
    if (is_mapped()) buffer(done_).await(done_ / kBuffers);
#endif
  }

  // Each warp goes on by itself. False after the last block.
  GS_INLINE bool next() {
#if __CUDA_ARCH__ >= 900
    const unsigned later = block_ + kBuffers * gridDim.x;
    if (later < params_.blocks && buffer(done_).leave())
      corners_of(later).fetch_into(buffer(done_));
    ++done_;
#endif
    block_ += gridDim.x;
    return block_ < params_.blocks;
  }

 private:
  GS_INLINE BlockPlace place_of(unsigned block) const {
    const int y = static_cast<int>(block * params_.across_inverse >> 40);
    return {static_cast<int>(block) - y * params_.blocks_across, y};
  }

#if __CUDA_ARCH__ >= 900
  GS_INLINE bool is_mapped() const { return params_.windows[0].is_mapped; }
  GS_INLINE Buffer buffer(unsigned turn) const {
    return {static_cast<int>(turn % kBuffers), params_.buffer_bytes};
  }

  GS_INLINE Corners corners_of(unsigned block) const {
    return {params_.windows, params_.window_count, place_of(block).x, place_of(block).y};
  }

  GS_INLINE void fill_buffers() const {
    if (warp_in_block() == 0) {
#pragma unroll 1
      for (int index = 0; index < kBuffers && block_ + index * gridDim.x < params_.blocks;
           ++index) {
        const Corners corners = corners_of(block_ + index * gridDim.x);
        buffer(index).set_up(params_.window_count);
        if (index == 0) corners.prefetch();
        wait_for_earlier_work();
        corners.fetch_into(buffer(index));
      }
    }
    __syncthreads();
    wait_for_earlier_work();
  }
#endif

  const PixelsParams& params_;
  unsigned block_;
  unsigned done_ = 0;
};

}  // namespace gs::cuda
