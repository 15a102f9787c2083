// Whole uses of the library, from opening a device to destroying it.
#pragma once

#include <gpuscale/gpuscale.h>

#include <cstdint>
#include <functional>
#include <ostream>
#include <string>
#include <vector>

namespace gpuscale::test {

struct Scenario {
  std::string name;
  bool on_gpu;

  // Stops at the first call that fails, and returns its status. It allocates nothing itself, so
  // `output` comes with room for kScenarioBytes.
  std::function<gpuscale_status(std::vector<uint8_t>& output)> run;
};

constexpr size_t kScenarioBytes = 1 << 16;

std::vector<Scenario> all_scenarios();

inline std::ostream& operator<<(std::ostream& out, const Scenario& scenario) {
  return out << scenario.name;
}

}  // namespace gpuscale::test
