// Rounds values to codes, and writes them at any alignment without touching a byte too many.
#pragma once

#include <type_traits>

#include "cuda/device/address.cuh"
#include "cuda/device/destination.hpp"
#include "image/dispatch.hpp"
#include "image/short_float.hpp"

namespace gs::cuda {

template <int kCount>
struct Stored {
  static constexpr int kAlignment = kCount % 4 == 0 ? 16 : kCount % 2 == 0 ? 8 : 4;

  uint32_t at[kCount];
};

// From sm_86 on, this is one instruction for each two values.
GS_INLINE uint32_t pack_bytes(float a, float b, float c, float d) {
  uint32_t word;
  asm("{ .reg .b32 upper;"
      "  cvt.pack.sat.u8.s32.b32 upper, %4, %3, 0;"
      "  cvt.pack.sat.u8.s32.b32 %0, %2, %1, upper; }"
      : "=r"(word)
      : "r"(__float2int_rn(a)), "r"(__float2int_rn(b)), "r"(__float2int_rn(c)),
        "r"(__float2int_rn(d)));
  return word;
}

// The code is in the low bits. Adding 2^23 rounds, at four times the rate of a conversion.
GS_INLINE uint32_t round_to_code(float value, float max_code) {
  return __float_as_uint(real::clamp(value, 0, max_code) + 0x1p23f);
}

GS_INLINE uint32_t pack_short_floats(SampleType type, float first, float second) {
  uint32_t word;
#if __CUDA_ARCH__ >= 800
  if (type == SampleType::kHalf) {
    asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(word) : "f"(first), "f"(second));
  } else {
    asm("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(word) : "f"(first), "f"(second));
  }
#else
  word = to_short_float_bits(type, first) | to_short_float_bits(type, second) << 16;
#endif
  return word;
}

// `value_of(i)` gives sample i of kSamples.
template <class Sample, int kSamples, class ValueOf>
GS_INLINE auto pack_samples(const SampleFormat& format, ValueOf value_of) {
  constexpr int kWords = kSamples * sizeof(Sample) / 4;
  Stored<kWords> words;
#pragma unroll
  for (int i = 0; i < kWords; ++i) {
    if constexpr (sizeof(Sample) == 1) {
      words.at[i] = pack_bytes(value_of(4 * i), value_of(4 * i + 1), value_of(4 * i + 2),
                               value_of(4 * i + 3));
    } else if constexpr (std::is_same_v<Sample, ShortFloat>) {
      words.at[i] = pack_short_floats(format.type, value_of(2 * i), value_of(2 * i + 1));
    } else if constexpr (sizeof(Sample) == 2) {
      const float max_code = (1 << format.depth) - 1;
      words.at[i] = __byte_perm(round_to_code(value_of(2 * i), max_code),
                                round_to_code(value_of(2 * i + 1), max_code), 0x5410)
                    << format.shift;
    } else {
      words.at[i] = __float_as_uint(value_of(i));
    }
  }
  return words;
}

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

// Writes the same run of pixels, from (x, y), in each of a thread's rows.
template <int kPixelBytes, int kRows, int kCount>
GS_INLINE void store_rows(const Destination& destination, const TargetPlane& plane, int x, int y,
                          const Stored<kCount> (&rows)[kRows]) {
  constexpr int kPixels = 4 * kCount / kPixelBytes;
  if (destination.alignment >= Stored<kCount>::kAlignment && x + kPixels <= destination.width) {
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      uint8_t* to = rows_below(plane.corner + static_cast<unsigned>(x * kPixelBytes),
                               y + row * kRowGap, static_cast<int>(plane.pitch));
      if (y + row * kRowGap < destination.height) store_aligned(to, rows[row]);
    }
  } else {
    // Hiding these keeps the compiler from preparing for this rare branch ahead of every loop.
    asm volatile("" : "+r"(x), "+r"(y));
    uint8_t* line = plane.corner + y * plane.pitch;
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      store_each_pixel<kPixelBytes>(
          line + row * kRowGap * plane.pitch + x * plane.step, plane.step, rows[row],
          y + row * kRowGap < destination.height ? destination.width - x : 0);
    }
  }
}

// The same for pixels of three bytes, where each four threads have a run of 16. Those are three
// chunks, and writing them whole is faster than writing each thread's three words.
GS_INLINE void store_triples(const Destination& destination, const TargetPlane& plane, int x, int y,
                             const Stored<3> (&rows)[2]) {
  const int quad = threadIdx.x % 4;
  const int left = x - quad * kQuad;
  if (destination.alignment < kChunkBytes || left + 4 * kQuad > destination.width)
    return store_rows<3>(destination, plane, x, y, rows);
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

// The offsets for the quad that starts at (x, y).
struct DitherQuad {
  float at[kQuad];

  GS_INLINE DitherQuad(const float* pattern, unsigned x, unsigned y) {
    const float4 quad = __ldg(reinterpret_cast<const float4*>(
        pattern + (y % kDitherSide * kDitherSide + x % kDitherSide)));
    at[0] = quad.x;
    at[1] = quad.y;
    at[2] = quad.z;
    at[3] = quad.w;
  }
};

}  // namespace gs::cuda
