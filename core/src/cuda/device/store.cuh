// Writes packed pixels at any alignment, without touching a byte too many.
#pragma once

#include <type_traits>

#include "cuda/device/address.cuh"
#include "cuda/device/pack.cuh"

namespace gs::cuda {

// Sectors that one instruction fills have no use for the L1 cache, which the weights need. Other
// stores are much slower without it.
GS_INLINE void store_aligned(uint8_t* to, const Stored<2>& words) {
  asm volatile("st.global.L1::no_allocate.v2.b32 [%0], {%1, %2};" ::"l"(to), "r"(words.at[0]),
               "r"(words.at[1]));
}

GS_INLINE void store_aligned(uint8_t* to, const Stored<4>& words) {
  asm volatile("st.global.L1::no_allocate.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(to),
               "r"(words.at[0]), "r"(words.at[1]), "r"(words.at[2]), "r"(words.at[3]));
}

template <int kCount>
GS_INLINE void store_aligned(uint8_t* to, const Stored<kCount>& words) {
  __builtin_assume(__isGlobal(to));
#pragma unroll
  for (int i = 0; i < kCount; i += words.kAlignment / 4) {
    const uint32_t* from = words.at + i;
    if constexpr (Stored<kCount>::kAlignment == 16) {
      *reinterpret_cast<uint4*>(to + 4 * i) = {from[0], from[1], from[2], from[3]};
    } else if constexpr (Stored<kCount>::kAlignment == 8) {
      *reinterpret_cast<uint2*>(to + 4 * i) = {from[0], from[1]};
    } else {
      *reinterpret_cast<uint32_t*>(to + 4 * i) = from[0];
    }
  }
}

template <class Unit, int kBytes, int kCount>
GS_INLINE void store_units(uint8_t* to, const Stored<kCount>& words) {
  __builtin_assume(__isGlobal(to));
#pragma unroll
  for (int byte = 0; byte < kBytes; byte += sizeof(Unit))
    *reinterpret_cast<Unit*>(to + byte) = words.at[byte / 4] >> (byte % 4 * 8);
}

template <int kBytes, int kCount>
GS_INLINE void drop_first(Stored<kCount>& words) {
  const auto word = [&](int index) { return index < kCount ? words.at[index] : 0; };
#pragma unroll
  for (int i = 0; i < kCount; ++i)
    words.at[i] = __funnelshift_r(word(i + kBytes / 4), word(i + kBytes / 4 + 1), kBytes % 4 * 8);
}

// For a ragged edge, an odd address or a quarter turn. A loop keeps it small; a call would cost the
// whole kernel registers. Writes no more than `pixels`, which may be zero or less.
template <int kPixelBytes, int kCount>
GS_INLINE void store_each_pixel(uint8_t* to, ptrdiff_t step, Stored<kCount> words, int pixels) {
  using Unit = std::conditional_t<kPixelBytes % 4 == 0, uint32_t,
                                  std::conditional_t<kPixelBytes % 2 == 0, uint16_t, uint8_t>>;
  constexpr int kPixels = 4 * kCount / kPixelBytes;
  const bool is_aligned = (reinterpret_cast<uintptr_t>(to) | step) % sizeof(Unit) == 0;
#pragma unroll(kPixelBytes == 1 ? kPixels : 1)
  for (int pixel = 0; pixel < kPixels; ++pixel, to += step) {
    if (pixel < pixels && is_aligned) store_units<Unit, kPixelBytes>(to, words);
    if (pixel < pixels && !is_aligned) store_units<uint8_t, kPixelBytes>(to, words);
    drop_first<kPixelBytes>(words);
  }
}

// A thread's second row is this far below its first, as the tensor cores leave them.
constexpr int kRowGap = 8;

// What store_rows() does at an edge, or with too little alignment.
template <int kPixelBytes, int kRows, int kCount>
GS_INLINE void store_raggedly(const Destination& destination, const TargetPlane& plane, int x,
                              int y, int bottom, const Stored<kCount> (&rows)[kRows]) {
  constexpr int kPixels = 4 * kCount / kPixelBytes;
  // Hiding these keeps the compiler from preparing for this rare branch ahead of every loop.
  asm volatile("" : "+r"(x), "+r"(y));
  uint8_t* line = plane.corner + y * plane.pitch;
#pragma unroll
  for (int row = 0; row < kRows; ++row) {
    uint8_t* to = line + row * kRowGap * plane.pitch + x * plane.step;
    const int pixels = y + row * kRowGap < bottom ? destination.width - x : 0;
    if (kPixelBytes % 2 != 0 && pixels >= kPixels && destination.alignment >= 2) {
      store_units<uint16_t, 4 * kCount>(to, rows[row]);
    } else {
      store_each_pixel<kPixelBytes>(to, plane.step, rows[row], pixels);
    }
  }
}

// Writes the same run of pixels, from (x, y), in each of a thread's rows that is above `bottom`.
template <int kPixelBytes, int kRows, int kCount>
GS_INLINE void store_rows(const Destination& destination, const TargetPlane& plane, int x, int y,
                          int bottom, const Stored<kCount> (&rows)[kRows]) {
  constexpr int kPixels = 4 * kCount / kPixelBytes;
  if (destination.alignment >= Stored<kCount>::kAlignment && x + kPixels <= destination.width) {
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      uint8_t* to = rows_below(plane.corner + static_cast<unsigned>(x * kPixelBytes),
                               y + row * kRowGap, static_cast<int>(plane.pitch));
      if (y + row * kRowGap < bottom) store_aligned(to, rows[row]);
    }
  } else {
    store_raggedly<kPixelBytes>(destination, plane, x, y, bottom, rows);
  }
}

// By a whole warp. Even threads get their own `first` and their neighbour's, and odd ones both
// `second`s, in the order of the threads.
GS_INLINE Stored<2> trade_with_neighbour(bool is_odd, uint32_t first, uint32_t second) {
  const uint32_t traded = __shfl_xor_sync(~0U, is_odd ? first : second, 1);
  return {{is_odd ? traded : first, is_odd ? second : traded}};
}

// Of a warp's 8x8 matrix of 16-bit values, of which each four threads have a row.
GS_INLINE uint32_t transposed(uint32_t pair) {
  asm("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(pair));
  return pair;
}

// By a whole warp, for an MMA tile of small pixels after a quarter turn. Each of its columns is
// written by one instruction, which takes half the transactions. Returns false if the tile is not
// such a one.
template <int kPixelBytes>
GS_INLINE bool store_turned(const Destination& destination, const TargetPlane& plane, int x, int y,
                            const Stored<kPixelBytes> (&rows)[2]) {
  if constexpr (kPixelBytes > 2) {
    return false;
  } else {
    constexpr int kSide = 2 * kRowGap;
    if (destination.turned_alignment < kQuad * kPixelBytes) return false;
    asm volatile("" : "+r"(x), "+r"(y));  // as in store_raggedly()
    if (!__all_sync(~0U, x + kQuad <= destination.width && y + kRowGap < destination.height))
      return false;

    const int column = y % kSide;  // of the transposed matrices
    const int quad = x % kSide / kQuad;
    const bool odd = quad % 2 != 0;
    uint8_t* corner = plane.corner + (x & -kSide) * plane.step +
                      (y - column + (odd ? kRowGap : 0) + quad / 2 * kQuad) * kPixelBytes;
#pragma unroll
    for (int word = 0; word < kPixelBytes; ++word) {
      // Neighbours trade pairs of rows, so that each has a quad of them.
      const uint32_t upper = transposed(rows[0].at[word]);
      const uint32_t lower = transposed(rows[1].at[word]);
      const auto [first, second] = trade_with_neighbour(odd, upper, lower).at;
      if constexpr (kPixelBytes == 1) {
        uint8_t* to = corner + 2 * column * plane.step;
        store_aligned(to, Stored<1>{{__byte_perm(first, second, 0x6420)}});
        store_aligned(to + plane.step, Stored<1>{{__byte_perm(first, second, 0x7531)}});
      } else {
        store_aligned(corner + (column / 2 * kQuad + 2 * word + column % 2) * plane.step,
                      Stored<2>{{first, second}});
      }
    }
    return true;
  }
}

// The same as store_rows() for pixels of three bytes, where each four threads have a run of 16.
// Those are three chunks, and writing them whole is faster than writing each thread's three words.
GS_INLINE void store_triples(const Destination& destination, const TargetPlane& plane, int x, int y,
                             const Stored<3> (&rows)[2]) {
  const int quad = threadIdx.x % 4;
  const int left = x - quad * kQuad;
  if (destination.alignment < kChunkBytes || left + 4 * kQuad > destination.width)
    return store_rows<3>(destination, plane, x, y, destination.height, rows);
#pragma unroll
  for (int row = 0; row < 2; ++row) {
    uint32_t words[6];
#pragma unroll
    for (int i = 0; i < 3; ++i) {
      words[i] = rows[row].at[i];
      words[3 + i] = __shfl_down_sync(~0U, words[i], 1);
    }
    Stored<4> chunk;
#pragma unroll
    for (int i = 0; i < 4; ++i)
      chunk.at[i] = quad == 0 ? words[i] : quad == 1 ? words[i + 1] : words[i + 2];
    uint8_t* to = rows_below(plane.corner + static_cast<unsigned>(3 * left + quad * kChunkBytes),
                             y + row * kRowGap, static_cast<int>(plane.pitch));
    if (quad < 3 && y + row * kRowGap < destination.height) store_aligned(to, chunk);
  }
}

}  // namespace gs::cuda
