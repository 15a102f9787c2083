// Turns a value that is the same for a whole plane into a template argument.
#pragma once

#include <type_traits>

#include "base/inline.hpp"
#include "image/samples.hpp"

namespace gs {

template <int kValue>
using Constant = std::integral_constant<int, kValue>;

template <int kLeast, int kMost, class Body>
GS_INLINE void with_constant(int value, Body body) {
  if constexpr (kLeast < kMost) {
    if (value != kLeast) return with_constant<kLeast + 1, kMost>(value, body);
  }
  body(Constant<kLeast>());
}

template <class Body>
GS_INLINE void with_channels(int channels, Body body) {
  with_constant<1, kMaxChannels>(channels, body);
}

// For the types that a source can have.
template <class Body>
GS_INLINE void with_sample(SampleType type, Body body) {
  if (type == SampleType::kByte) {  // NOLINT(bugprone-branch-clone): the types differ
    body(uint8_t());
  } else if (type == SampleType::kWord) {
    body(uint16_t());
  } else {
    body(float());
  }
}

// The bits of a float16 or a bfloat16; its SampleFormat says which.
enum class ShortFloat : uint16_t {};

template <class Body>
GS_INLINE void with_output_sample(const SampleFormat& format, Body body) {
  if (format.is_short_float()) return body(ShortFloat());
  with_sample(format.type, body);
}

}  // namespace gs
