// How kernels are launched, as plain data.
#pragma once

#include "cuda/launch/kernel_table.hpp"

namespace gs::cuda {

// All that planning knows of a GPU.
struct GpuProperties {
  int architecture = 0;  // of the code that is loaded, such as 90; it may be older than the GPU
  int multiprocessors = 0;
  int shared_bytes = 0;    // the most that a thread block can have
  int cluster_blocks = 1;  // the most that a cluster can have, each with a whole multiprocessor

  constexpr bool has_tma() const { return architecture >= 90; }
  constexpr bool has_clusters() const { return architecture >= 90; }
  constexpr bool has_dependent_launch() const { return architecture >= 90; }

  // The tensor cores add up this many products at a time, and cut each this many bits below the
  // largest (Khattak and Mikaitis, arXiv 2512.07004).
  constexpr int products_in_a_sum() const {
    return architecture >= 90 ? 16 : architecture >= 80 ? 8 : 4;
  }
  constexpr int bits_in_a_sum() const { return architecture >= 90 ? 25 : 24; }

  // What the driver takes for each thread block. `shared_bytes` allows for one.
  constexpr int reserved_shared_bytes() const { return architecture >= 80 ? 1 << 10 : 0; }

  // The most that a launch of a tensor kernel may ask for.
  constexpr int dynamic_shared_bytes(KernelId kernel) const {
    return shared_bytes - kKernels[kernel].static_shared_bytes();
  }
};

struct LaunchShape {
  unsigned grid_x = 0;
  unsigned grid_y = 1;
  unsigned grid_z = 1;
  unsigned threads = 0;
  unsigned shared_bytes = 0;
  unsigned cluster_blocks = 1;  // along x

  // Programmatic dependent launch: the kernel may start before the previous one has ended, and
  // waits for it by itself.
  bool is_dependent = false;
};

struct Launch {
  KernelId kernel = 0;
  LaunchShape shape;
};

}  // namespace gs::cuda
