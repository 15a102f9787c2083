// Rounds levels to codes, and writes them at any alignment without touching a byte too many.
#pragma once

#include "image/samples.hpp"

namespace gs::cuda {

template <int kCount>
struct Words {
  uint32_t at[kCount];
};

// The code is in the low bits. Adding 2^23 rounds, at four times the rate of a conversion.
__device__ __forceinline__ uint32_t round_to_code(float level, float max_code) {
  return __float_as_uint(fmaf(__saturatef(level), max_code, 8388608.0f));
}

// `level_of(i)` gives sample i of kSamples.
template <class Sample, int kSamples, class LevelOf>
__device__ __forceinline__ auto pack_samples(const SampleFormat& format, LevelOf level_of) {
  constexpr int kWords = kSamples * sizeof(Sample) / 4;
  const float max_code = sizeof(Sample) == 1 ? 255 : format.max_code();
  const auto pair = [&](int i, uint32_t selector) {
    return __byte_perm(round_to_code(level_of(i), max_code),
                       round_to_code(level_of(i + 1), max_code), selector);
  };
  Words<kWords> words;
#pragma unroll
  for (int word = 0; word < kWords; ++word) {
    if constexpr (sizeof(Sample) == 1) {
      words.at[word] = __byte_perm(pair(4 * word, 0x40), pair(4 * word + 2, 0x40), 0x5410);
    } else {
      words.at[word] = pair(2 * word, 0x5410) << format.shift;
    }
  }
  return words;
}

// Out of line, to keep the rare case from swelling every loop that stores.
template <int kCount>
__device__ __noinline__ void store_bytewise(uint8_t* to, Words<kCount> words, int bytes) {
#pragma unroll
  for (int byte = 0; byte < 4 * kCount; ++byte) {
    if (byte < bytes) to[byte] = words.at[byte / 4] >> (byte % 4 * 8);
  }
}

// Writes no more than `bytes_left`, which may be zero or less.
template <int kCount>
__device__ __forceinline__ void store_words(uint8_t* to, const Words<kCount>& words,
                                            int bytes_left) {
  constexpr int kAtOnce = kCount % 4 == 0 ? 4 : kCount % 2 == 0 ? 2 : 1;
  if (bytes_left < 4 * kCount || reinterpret_cast<uintptr_t>(to) % (4 * kAtOnce) != 0) {
    if (bytes_left > 0) store_bytewise(to, words, bytes_left);
    return;
  }
  __builtin_assume(__isGlobal(to));
#pragma unroll
  for (int i = 0; i < kCount; i += kAtOnce) {
    const uint32_t* from = words.at + i;
    if constexpr (kAtOnce == 4) {
      *reinterpret_cast<uint4*>(to + 4 * i) = {from[0], from[1], from[2], from[3]};
    } else if constexpr (kAtOnce == 2) {
      *reinterpret_cast<uint2*>(to + 4 * i) = {from[0], from[1]};
    } else {
      *reinterpret_cast<uint32_t*>(to + 4 * i) = from[0];
    }
  }
}

}  // namespace gs::cuda
