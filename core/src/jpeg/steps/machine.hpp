// The few operations that the steps spell differently for the GPU and for the host, where one
// thread takes all the turns.
//
// A step is a struct with:
//   Work                     what it works on
//   thread_blocks(work)      how many that takes
//   Shared                   the memory that a thread block shares
//   kIsLong                  if it is there, other work should have the GPU's room meanwhile
//   kLeastResident           if it is there, the thread blocks that a multiprocessor has to hold
//   run(thread block, shared, work, its rank among the work's)
// and a thread block has:
//   each(f)                  calls f(thread) on all its threads, and waits for them
//   sum_before(values)       replaces one shared value a thread by the sum of those before it, and
//                            returns the sum of all
#pragma once

#include <bit>
#include <cstring>

#include "base/inline.hpp"
#include "jpeg/steps/work.hpp"

#ifdef __CUDACC__
#define GS_UNROLL _Pragma("unroll")
#else
#define GS_UNROLL
#endif

namespace gs::jpeg {

struct NothingShared {};

template <int kCount>
struct alignas(kCount % 4 == 0   ? 16
               : kCount % 2 == 0 ? 8
                                 : 4) Words {
  uint32_t at[kCount];

  GS_INLINE uint32_t byte(int index) const { return at[index / 4] >> index % 4 * 8 & 0xFF; }
  GS_INLINE uint32_t half(int index) const { return at[index / 2] >> index % 2 * 16 & 0xFFFF; }
};

#ifdef __CUDACC__

// What each thread keeps from one each() to the next.
template <class Value>
struct PerThread {
  Value own;

  GS_INLINE Value& operator[](uint32_t /*thread*/) { return own; }
};

template <int kCount>
GS_INLINE Words<kCount> load_aligned(const void* from) {
  return *static_cast<const Words<kCount>*>(from);
}

template <int kCount>
GS_INLINE void store_aligned(void* to, const Words<kCount>& words) {
  *static_cast<Words<kCount>*>(to) = words;
}

// Keeps the loads that made `value`, which are only there to fill the L1 cache. A prefetch
// instruction would not fill it.
GS_INLINE void keep_loads(uint32_t value) {
  if (value == 0x5EED5EED) __nanosleep(0);
}

// Unless `flag` is 0, drops the first word and loads a new last one. Nothing waits for that until
// it is used.
GS_INLINE void move_up_if(uint32_t flag, uint32_t (&words)[3], const uint32_t* from) {
  asm volatile(
      "{ .reg .pred wanted; setp.ne.u32 wanted, %3, 0;"
      "  selp.u32 %0, %1, %0, wanted; selp.u32 %1, %2, %1, wanted;"
      "  @wanted ld.global.u32 %2, [%4]; }"
      : "+r"(words[0]), "+r"(words[1]), "+r"(words[2])
      : "r"(flag), "l"(from));
}

// The compiler does not put it off until the word is used.
GS_INLINE uint32_t load_at_once(const uint32_t* word) {
  uint32_t value;
  asm volatile("ld.global.u32 %0, [%1];" : "=r"(value) : "l"(word));
  return value;
}

// Has the compiler work the value out here, and in 32 bits, which takes fewer instructions than 16.
GS_INLINE uint32_t settled(uint32_t value) {
  asm volatile("" : "+r"(value));
  return value;
}

// For a loop that all threads enter. Those that run as one are brought back into step.
GS_INLINE bool any_in_step(bool is_true) { return __any_sync(~0U, is_true); }

// The upper word of high:low << (shift % 32).
GS_INLINE uint32_t shift_in(uint32_t high, uint32_t low, uint32_t shift) {
  return __funnelshift_l(low, high, shift);
}

// Both return what was there.
GS_INLINE uint32_t fetch_add(uint32_t& counter, uint32_t count) {
  return atomicAdd(&counter, count);
}
GS_INLINE uint32_t set_if_zero(uint32_t& slot, uint32_t value) {
  return atomicCAS(&slot, 0, value);
}

GS_INLINE void set_bits(uint32_t& word, uint32_t bits) { atomicOr(&word, bits); }

GS_INLINE uint32_t width_of(uint32_t value) { return 32 - __clz(value); }
GS_INLINE uint32_t bits_of(float value) { return __float_as_uint(value); }

#else

template <class Value>
using PerThread = std::array<Value, kThreadBlockSize>;

template <int kCount>
Words<kCount> load_aligned(const void* from) {
  Words<kCount> words;
  std::memcpy(&words, from, sizeof words);
  return words;
}

template <int kCount>
void store_aligned(void* to, const Words<kCount>& words) {
  std::memcpy(to, &words, sizeof words);
}

inline void keep_loads(uint32_t /*value*/) {}

inline void move_up_if(uint32_t flag, uint32_t (&words)[3], const uint32_t* from) {
  if (flag == 0) return;
  words[0] = words[1];
  words[1] = words[2];
  words[2] = *from;
}

inline uint32_t load_at_once(const uint32_t* word) { return *word; }

inline uint32_t settled(uint32_t value) { return value; }

inline bool any_in_step(bool is_true) { return is_true; }

inline uint32_t shift_in(uint32_t high, uint32_t low, uint32_t shift) {
  return (uint64_t{high} << 32 | low) << shift % 32 >> 32;
}

inline uint32_t fetch_add(uint32_t& counter, uint32_t count) { return (counter += count) - count; }

inline uint32_t set_if_zero(uint32_t& slot, uint32_t value) {
  const uint32_t old = slot;
  if (old == 0) slot = value;
  return old;
}

inline void set_bits(uint32_t& word, uint32_t bits) { word |= bits; }

inline uint32_t width_of(uint32_t value) { return std::bit_width(value); }
inline uint32_t bits_of(float value) { return std::bit_cast<uint32_t>(value); }

#endif

// These take values, so that a kernel may name a constant.
template <class Number>
GS_INLINE Number lesser(Number a, Number b) {
  return b < a ? b : a;
}

GS_INLINE uint32_t to_sample(int value) { return value < 0 ? 0 : lesser(value, 255); }

// Writes the first `bytes`, to any address.
template <int kCount>
GS_INLINE void store_bytes(uint8_t* to, const Words<kCount>& words, int bytes) {
  if (bytes >= 4 * kCount && reinterpret_cast<uintptr_t>(to) % alignof(Words<kCount>) == 0)
    return store_aligned(to, words);
  GS_UNROLL
  for (int index = 0; index < 4 * kCount; ++index) {
    if (index < bytes) to[index] = words.byte(index);
  }
}

// Both addresses and the size are multiples of 16.
template <class ThreadBlock>
GS_INLINE void copy_together(ThreadBlock& thread_block, void* to, const void* from,
                             uint32_t bytes) {
  thread_block.each([&](uint32_t thread) {
    for (uint32_t at = 16 * thread; at < bytes; at += 16 * kThreadBlockSize) {
      store_aligned(static_cast<uint8_t*>(to) + at,
                    load_aligned<4>(static_cast<const uint8_t*>(from) + at));
    }
  });
}

// Replaces each value by the sum of those before it.
template <class ThreadBlock, class Value>
GS_INLINE void accumulate(ThreadBlock& thread_block, Value (&shared)[kThreadBlockSize],
                          Value* values, uint32_t count) {
  Value earlier{};
  for (uint32_t first = 0; first < count; first += kThreadBlockSize) {
    thread_block.each([&](uint32_t thread) {
      shared[thread] = first + thread < count ? values[first + thread] : Value{};
    });
    const Value total = thread_block.sum_before(shared);
    thread_block.each([&](uint32_t thread) {
      if (first + thread < count) values[first + thread] = earlier + shared[thread];
    });
    earlier = earlier + total;
  }
}

}  // namespace gs::jpeg
