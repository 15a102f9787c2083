// Brings a block's part of a source plane into shared memory. Alignment and the picture's edge are
// dealt with here, so the matrix code sees neither.
#pragma once

#include "cuda/kernels/tensor_params.hpp"

namespace gs::cuda {

extern __shared__ __align__(128) uint8_t shared_memory[];

class WindowCopy {
 public:
  GS_INLINE WindowCopy(const Window& window, int block_x, int block_y)
      : window_(window), pixels_(window.x.windows[block_x]), rows_(window.y.windows[block_y]) {}

  GS_INLINE void start() const {
    const int first_row = threadIdx.x * window_.across_inverse >> 16;
    if (first_row >= window_.rows_at_once) return;
    const int first_byte = pixels_.first * window_.shape.pixel_bytes();
    const int bytes = pixels_.count * window_.shape.pixel_bytes();
    const bool aligned =
        (reinterpret_cast<uintptr_t>(window_.source.data) | window_.source.pitch) % kChunkBytes ==
        0;

    int offset = (threadIdx.x - first_row * window_.chunks_across) * kChunkBytes;
#pragma unroll 1
    for (; offset < bytes; offset += window_.chunks_across * kChunkBytes) {
      const int before = first_byte + offset;
      const int left = window_.shape.row_bytes() - before;
      const auto copy_column = [&](auto copy) {
        const uint8_t* from = window_.source.row(rows_.first + first_row) + before;
        int to = window_.shared_offset + first_row * window_.shared_pitch + offset;
        const ptrdiff_t from_stride = window_.rows_at_once * window_.source.pitch;
        const int to_stride = window_.rows_at_once * window_.shared_pitch;
#pragma unroll 1
        for (const int end = to + (rows_.count - first_row) * window_.shared_pitch; to < end;
             to += to_stride, from += from_stride) {
          copy(shared_memory + to, from);
        }
      };
      if (!aligned) {
        copy_column([&](uint8_t* to, const uint8_t* from) {
          *reinterpret_cast<uint4*>(to) = load_unaligned(from, before, left);
        });
      } else if (left >= kChunkBytes) {
        copy_column([](uint8_t* to, const uint8_t* from) {
          asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(to)),
                       "l"(from)
                       : "memory");
        });
      } else {
        copy_column([&](uint8_t* to, const uint8_t* from) {
          asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(to)),
                       "l"(from), "r"(left)
                       : "memory");
        });
      }
    }
  }

  // Waits for every copy that the block has started.
  static GS_INLINE void finish() {
    asm volatile("cp.async.wait_all;" ::: "memory");
    __syncthreads();
  }

 private:
  static GS_INLINE uint32_t shared_address(const uint8_t* pointer) {
    return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
  }

  // Shifts aligned words into place where the row has room for them on both sides.
  static __device__ __noinline__ uint4 load_unaligned(const uint8_t* from, int bytes_before,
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

  const Window& window_;
  Span pixels_;
  Span rows_;
};

}  // namespace gs::cuda
