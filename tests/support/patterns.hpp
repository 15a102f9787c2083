// Test pictures. A seed gives the same pixels with any compiler.
#pragma once

#include <cmath>
#include <cstdint>
#include <iterator>
#include <random>
#include <type_traits>
#include <vector>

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
  double fraction() { return std::ldexp(engine_() >> 11, -53); }
  bool one_in(int count) { return between(1, count) == 1; }

  template <class Range>
  const auto& pick(const Range& choices) {
    return choices[between(0, static_cast<int>(std::size(choices)) - 1)];
  }

 private:
  std::mt19937_64 engine_;
};

// Sets every sample to code_at(channel index, x, y), in the channel's own coordinates, and
// rounded unless the format is float.
template <class CodeAt>
Picture draw(const Description& description, CodeAt code_at) {
  Picture picture(description);
  const bool is_float = description.format->is_float();
  for (size_t channel = 0; channel < picture.channels.size(); ++channel) {
    Grid<float>& grid = picture.channels[channel];
    for (int y = 0; y < grid.height; ++y) {
      for (int x = 0; x < grid.width; ++x) {
        const auto code = code_at(channel, x, y);
        grid.at(x, y) = is_float || std::is_integral_v<decltype(code)> ? code : std::round(code);
      }
    }
  }
  return picture;
}

Picture flat(const Description& description, int code);

// One code for each channel.
Picture flat(const Description& description, const std::vector<double>& codes);

// Every code is equally likely.
Picture noise(const Description& description, uint64_t seed = 1);

// Codes from the middle quarter only, whose colours no gamut or range clips.
Picture mild_noise(const Description& description, uint64_t seed = 1);

// Every sample is 0 or the largest code, which makes the most of any error in a weight.
Picture binary_noise(const Description& description, uint64_t seed = 1);

}  // namespace gpuscale::test
