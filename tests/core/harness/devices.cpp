#include "core/harness/devices.hpp"

namespace gpuscale::test {

const Device& shared_cpu() {
  // Several threads on any machine, and a count that divides few heights.
  static const Device device(Options{{"backend", "cpu"}, {"threads", "3"}});
  return device;
}

const Device& shared_gpu() {
  // Never destroyed: by then the CUDA runtime may have shut the primary context down.
  static const Device& device = *new Device(Options{{"backend", "cuda"}});
  return device;
}

}  // namespace gpuscale::test
