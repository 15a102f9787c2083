// Copies that write past the cache, which spares a read of every line that is written. They are for
// bytes that only the GPU will read, or that would not stay in the cache anyway.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace gs {
namespace streaming {

constexpr size_t kAheadBytes = 4096;  // the hardware does not fetch ahead into the next page

// `later(offset)` is the address to prefetch while that offset is copied.
template <class Later>
void copy(uint8_t* to, const uint8_t* from, size_t bytes, [[maybe_unused]] Later later) {
  size_t done = 0;
#ifdef __SSE2__
  constexpr size_t kLineBytes = 64;
  done = std::min(bytes, -reinterpret_cast<uintptr_t>(to) % sizeof(__m128i));
  std::memcpy(to, from, done);
  for (; done + kLineBytes <= bytes; done += kLineBytes) {
    __builtin_prefetch(later(done), 0, 2);
    for (size_t at = done; at < done + kLineBytes; at += sizeof(__m128i)) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
    }
  }
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

// Without it, later stores could overtake the copy's.
inline void finish() {
#ifdef __SSE2__
  _mm_sfence();
#endif
}

}  // namespace streaming

inline void stream_copy(uint8_t* to, const uint8_t* from, size_t bytes) {
  streaming::copy(to, from, bytes, [&](size_t offset) {
    return from + std::min(offset + streaming::kAheadBytes, bytes - 1);
  });
  streaming::finish();
}

}  // namespace gs
