#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace gs {

// A copy that only the GPU will read. Writing past the cache spares a read of every line that is
// written. `to` is a multiple of 16.
inline void stream_copy(uint8_t* to, const uint8_t* from, size_t bytes) {
  size_t done = 0;
#ifdef __SSE2__
  constexpr size_t kLineBytes = 64;
  constexpr size_t kAhead = 4096;  // the hardware does not fetch ahead into the next page
  for (; done + kLineBytes <= bytes; done += kLineBytes) {
    __builtin_prefetch(from + std::min(done + kAhead, bytes - 1), 0, 2);
    for (size_t at = done; at < done + kLineBytes; at += sizeof(__m128i)) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
    }
  }
  _mm_sfence();
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

}  // namespace gs
