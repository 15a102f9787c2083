#include "support/patterns.hpp"

namespace gpuscale::test {

Picture flat(const Description& description, int code) {
  return draw(description, [&](size_t, int, int) { return code; });
}

Picture flat(const Description& description, const std::vector<double>& codes) {
  return draw(description, [&](size_t channel, int, int) { return codes.at(channel); });
}

Picture noise(const Description& description, uint64_t seed) {
  Random random(seed);
  if (description.format->is_float()) {
    return draw(description, [&](size_t, int, int) { return random.fraction(); });
  }
  const int max_code = description.format->max_code();
  return draw(description, [&](size_t, int, int) { return random.between(0, max_code); });
}

Picture mild_noise(const Description& description, uint64_t seed) {
  Random random(seed);
  const int max_code = description.format->max_code();
  return draw(description,
              [&](size_t, int, int) { return (0.375 + random.fraction() / 4) * max_code; });
}

Picture binary_noise(const Description& description, uint64_t seed) {
  Random random(seed);
  const int max_code = description.format->max_code();
  return draw(description, [&](size_t, int, int) { return random.between(0, 1) * max_code; });
}

}  // namespace gpuscale::test
