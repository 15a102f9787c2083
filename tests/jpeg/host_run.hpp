// Runs the steps that the GPU runs, on one thread of the host.
#pragma once

#include "jpeg/decoder.hpp"
#include "jpeg/encode/encoder.hpp"

namespace gs::jpeg {

struct HostRun {
  uint32_t piece_shift = 5;
  bool lenient = false;
  bool backwards =
      false;  // thread blocks and threads take their turns last first; a GPU keeps no order
  bool alternating = false;  // the order flips at each step, so a list is read against its making
};

// The outputs are in host memory, whatever `on_device` says. Each buffer is an allocation of its
// own, so that a sanitizer sees any access outside it.
void run_on_host(std::span<Job> jobs, const HostRun& how = {});
void run_on_host(std::span<encode::Job> jobs, const HostRun& how = {});

}  // namespace gs::jpeg
