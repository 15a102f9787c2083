// Turns four stored pixels into fp16 operands, one for each channel, with the centre taken off.
//
// A code of up to 10 bits, put in the mantissa of 1024.0, makes 1024 + code. One subtraction then
// gives two exact values.
#pragma once

#include "cuda/kernels/tensor_params.hpp"

namespace gs::cuda {

// One thread's share of a 16x8 matrix of fp16 values.
struct Operand {
  uint32_t pairs[2];
};

template <class Sample, int kChannelCount>
class Unpacker {
 public:
  static constexpr int kChannels = kChannelCount;
  static constexpr int kPixelBytes = kChannels * sizeof(Sample);

  struct alignas(kChannels == 3 ? kQuad : kQuad * kPixelBytes) Quad {
    uint32_t words[kPixelBytes];
  };

  GS_INLINE explicit Unpacker(const SharedPlane& plane)
      : shift_(plane.sample.shift),
        mask_(kIsByte ? twice(0xFF) : twice((1 << plane.sample.depth) - 1)),
        centre_(kPairOf1024 | twice(kIsByte ? 128 : 1 << (plane.sample.depth - 1))) {}

  GS_INLINE void load(const uint8_t* from, Operand (&operands)[kChannels]) const {
    const Quad quad = *reinterpret_cast<const Quad*>(from);
#pragma unroll
    for (int channel = 0; channel < kChannels; ++channel) {
#pragma unroll
      for (int pair = 0; pair < 2; ++pair) {
        const int sample = 2 * pair * kChannels + channel;
        asm("sub.f16x2 %0, %1, %2;"
            : "=r"(operands[channel].pairs[pair])
            : "r"(offset_pair(quad, sample, sample + kChannels)), "r"(centre_));
      }
    }
  }

 private:
  static constexpr bool kIsByte = sizeof(Sample) == 1;
  static constexpr uint32_t kPairOf1024 = 0x64006400;

  static GS_INLINE uint32_t twice(uint32_t half) { return half * 0x10001; }

  // (pair & mask) | 1024, which the compiler would otherwise make two instructions.
  GS_INLINE uint32_t offset_codes(uint32_t pair) const {
    asm("lop3.b32 %0, %0, %1, %2, 0xEA;" : "+r"(pair) : "r"(mask_), "r"(kPairOf1024));
    return pair;
  }

  // 1024 + code, for samples a and b of the quad.
  GS_INLINE uint32_t offset_pair(const Quad& quad, int a, int b) const {
    constexpr int kPerWord = 4 / sizeof(Sample);
    const uint32_t word_a = quad.words[a / kPerWord];
    const uint32_t word_b = quad.words[b / kPerWord];
    if constexpr (kIsByte) {
      if (a / 4 == b / 4) return __byte_perm(word_a, kPairOf1024, 0x5050 | a % 4 | b % 4 << 8);
      return offset_codes(__byte_perm(word_a, word_b, a % 4 | (4 + b % 4) << 8));
    } else {
      const uint32_t both =
          kChannels == 1 ? word_a
                         : __byte_perm(word_a, word_b, 0x5410 + a % 2 * 0x22 + b % 2 * 0x2200);
      return offset_codes(both >> shift_);
    }
  }

  int shift_;
  uint32_t mask_;
  uint32_t centre_;
};

// The same for two planes of one channel.
template <class Sample>
class TwoPlanes {
 public:
  static constexpr int kChannels = 2;
  static constexpr int kPixelBytes = sizeof(Sample);

  GS_INLINE TwoPlanes(const SharedPlane& first, int gap) : unpacker_(first), gap_(gap) {}

  GS_INLINE void load(const uint8_t* from, Operand (&operands)[kChannels]) const {
#pragma unroll
    for (int plane = 0; plane < kChannels; ++plane) {
      Operand only[1];
      unpacker_.load(from + plane * gap_, only);
      operands[plane] = only[0];
    }
  }

 private:
  Unpacker<Sample, 1> unpacker_;
  int gap_;
};

}  // namespace gs::cuda
