#pragma once

#include <chrono>

namespace gpuscale::bench {

template <class Run>
double milliseconds_of(const Run& run) {
  const auto start = std::chrono::steady_clock::now();
  run();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

}  // namespace gpuscale::bench
