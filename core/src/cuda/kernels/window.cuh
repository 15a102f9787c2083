// Brings a block's part of a source plane into shared memory. Alignment and the picture's edge are
// dealt with here, so the matrix code sees neither.
#pragma once

#include "cuda/kernels/tensor_params.hpp"

namespace gs::cuda {

extern __shared__ __align__(128) uint8_t shared_memory[];

// From sm_90 on, a kernel starts while the one before it in the stream is still running. Until
// wait_for_earlier_work() it must not touch a frame.
__device__ __forceinline__ void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

__device__ __forceinline__ void wait_for_earlier_work() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// The window as whole chunks of each row.
class WindowCopy {
 public:
  __device__ __forceinline__ WindowCopy(const PlaneView& plane, const PlaneShape& shape,
                                        const Window& window, int block_x, int block_y) {
    const Span pixels = window.x.windows[block_x];
    const Span rows = window.y.windows[block_y];
    const int first_byte = pixels.first * shape.pixel_bytes();
    corner_ = plane.row(rows.first) + first_byte;
    pitch_ = plane.pitch;
    rows_ = rows.count;
    bytes_ = pixels.count * shape.pixel_bytes();
    shared_ = shared_memory + window.shared_offset;
    shared_pitch_ = window.shared_pitch;
  }

  __device__ __forceinline__ void start() const {
    if (is_aligned()) {
      for_each_chunk([](uint8_t* to, const uint8_t* from, int bytes, int /*offset*/) {
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(
                         static_cast<uint32_t>(__cvta_generic_to_shared(to))),
                     "l"(from), "r"(min(bytes, kChunkBytes))
                     : "memory");
      });
    } else {
      for_each_chunk([](uint8_t* to, const uint8_t* from, int bytes, int offset) {
        *reinterpret_cast<uint4*>(to) = load_unaligned(from, offset, bytes);
      });
    }
  }

  // Waits for every copy that the block has started.
  static __device__ __forceinline__ void finish() {
    asm volatile("cp.async.wait_all;" ::: "memory");
    __syncthreads();
  }

 private:
  __device__ __forceinline__ bool is_aligned() const {
    return (reinterpret_cast<uintptr_t>(corner_) | pitch_) % kChunkBytes == 0;
  }

  // Calls copy(to, from, bytes left in the row, bytes before it in the row).
  template <class Copy>
  __device__ __forceinline__ void for_each_chunk(Copy copy) const {
    const unsigned across = min((bytes_ + kChunkBytes - 1) / kChunkBytes, kTensorThreads);
    const unsigned down = kTensorThreads / across;
    const unsigned first_row = threadIdx.x / across;
    if (first_row >= down) return;
    for (int offset = threadIdx.x % across * kChunkBytes; offset < bytes_;
         offset += across * kChunkBytes) {
      const uint8_t* from = corner_ + first_row * pitch_ + offset;
      uint8_t* to = shared_ + first_row * shared_pitch_ + offset;
#pragma unroll 2
      for (int row = first_row; row < rows_; row += down) {
        copy(to, from, bytes_ - offset, offset);
        from += down * pitch_;
        to += down * shared_pitch_;
      }
    }
  }

  // Shifts aligned words into place where the window has room for them on both sides.
  static __device__ __forceinline__ uint4 load_unaligned(const uint8_t* from, int bytes_before,
                                                         int bytes_left) {
    const int skew = reinterpret_cast<uintptr_t>(from) % 4;
    uint32_t words[5] = {};
    if (bytes_before >= skew && bytes_left + skew >= static_cast<int>(sizeof words)) {
      for (int i = 0; i < 5; ++i) words[i] = reinterpret_cast<const uint32_t*>(from - skew)[i];
      for (int i = 0; i < 4; ++i) words[i] = __funnelshift_r(words[i], words[i + 1], 8 * skew);
    } else {
#pragma unroll
      for (int byte = 0; byte < kChunkBytes; ++byte) {
        if (byte < bytes_left) words[byte / 4] |= uint32_t{from[byte]} << (byte % 4 * 8);
      }
    }
    return {words[0], words[1], words[2], words[3]};
  }

  const uint8_t* corner_;
  ptrdiff_t pitch_;
  int rows_;
  int bytes_;
  uint8_t* shared_;
  int shared_pitch_;
};

}  // namespace gs::cuda
