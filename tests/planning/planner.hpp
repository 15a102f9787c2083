// Takes the tests' jobs to the library's own planner.
#pragma once

#include "core/harness/job.hpp"
#include "cuda/plan_launch.hpp"

namespace gpuscale::test {

struct NamedGpu {
  const char* name;
  gs::cuda::GpuProperties properties;
};

inline constexpr NamedGpu kT4{"T4", {75, 40, 64 << 10}};
inline constexpr NamedGpu kA100{"A100", {80, 108, 163 << 10}};
inline constexpr NamedGpu kRtx3060{"RTX3060", {86, 28, 99 << 10}};
inline constexpr NamedGpu kL4{"L4", {89, 58, 99 << 10}};
inline constexpr NamedGpu kH100{"H100", {90, 132, 227 << 10, 8}};
inline constexpr NamedGpu kRtx5090{"RTX5090", {120, 170, 99 << 10, 8}};
inline constexpr NamedGpu kGpus[] = {kT4, kA100, kRtx3060, kL4, kH100, kRtx5090};

inline std::ostream& operator<<(std::ostream& out, const NamedGpu& gpu) { return out << gpu.name; }

gs::Recipe recipe_of(const Job& job);

}  // namespace gpuscale::test
