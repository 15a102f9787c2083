// Test pictures. A seed gives the same pixels with any compiler.
#pragma once

#include <cstdint>
#include <iterator>
#include <random>

#include "support/picture.hpp"

namespace gpuscale::test {

// The standard fixes an engine's output, but not a distribution's.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  // Both ends included.
  int between(int low, int high) {
    return low + static_cast<int>((engine_() >> 32) * (high - low + 1) >> 32);
  }
  bool one_in(int count) { return between(1, count) == 1; }

  template <class Range>
  const auto& pick(const Range& choices) {
    return choices[between(0, static_cast<int>(std::size(choices)) - 1)];
  }

 private:
  std::mt19937_64 engine_;
};

// Sets every sample to code_at(channel index, x, y), in the channel's own coordinates.
template <class CodeAt>
Picture draw(const Description& description, CodeAt code_at) {
  Picture picture(description);
  for (size_t channel = 0; channel < picture.channels.size(); ++channel) {
    Grid<uint16_t>& grid = picture.channels[channel];
    for (int y = 0; y < grid.height; ++y) {
      for (int x = 0; x < grid.width; ++x) grid.at(x, y) = code_at(channel, x, y);
    }
  }
  return picture;
}

Picture flat(const Description& description, int code);

// Every code is equally likely.
Picture noise(const Description& description, uint64_t seed = 1);

// Every sample is 0 or the largest code, which makes the most of any error in a weight.
Picture binary_noise(const Description& description, uint64_t seed = 1);

}  // namespace gpuscale::test
