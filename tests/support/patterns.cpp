#include "support/patterns.hpp"

namespace gpuscale::test {

Picture flat(const Description& description, int code) {
  return draw(description, [&](size_t, int, int) { return code; });
}

Picture noise(const Description& description, uint64_t seed) {
  Random random(seed);
  const int max_code = description.format->max_code();
  return draw(description, [&](size_t, int, int) { return random.between(0, max_code); });
}

Picture binary_noise(const Description& description, uint64_t seed) {
  Random random(seed);
  const int max_code = description.format->max_code();
  return draw(description, [&](size_t, int, int) { return random.between(0, 1) * max_code; });
}

}  // namespace gpuscale::test
