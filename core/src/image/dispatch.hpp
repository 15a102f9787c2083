// Turns a value that is the same for a whole plane into a template argument.
#pragma once

#include <type_traits>

#include "base/inline.hpp"
#include "image/samples.hpp"

namespace gs {

template <int kValue>
using Constant = std::integral_constant<int, kValue>;

template <class Body>
GS_INLINE void with_channels(int channels, Body body) {
  if (channels == 1) {
    body(Constant<1>());
  } else if (channels == 2) {
    body(Constant<2>());
  } else if (channels == 3) {
    body(Constant<3>());
  } else {
    body(Constant<4>());
  }
}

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

}  // namespace gs
