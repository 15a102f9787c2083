// Rounds values to codes, and packs them into words.
#pragma once

#include <type_traits>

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

// The offsets for the quad that starts at (x, y).
struct DitherQuad {
  float at[kQuad];

  GS_INLINE DitherQuad(const float* pattern, unsigned x, unsigned y)
      : DitherQuad(pattern + (y % kDitherSide * kDitherSide + x % kDitherSide)) {}

  GS_INLINE explicit DitherQuad(const float* first) {
    const float4 quad = __ldg(reinterpret_cast<const float4*>(first));
    at[0] = quad.x;
    at[1] = quad.y;
    at[2] = quad.z;
    at[3] = quad.w;
  }
};

}  // namespace gs::cuda
