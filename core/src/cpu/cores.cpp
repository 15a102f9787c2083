#include "cpu/cores.hpp"

#ifdef __linux__
#include <sched.h>
#endif

#include <algorithm>
#include <cmath>
#include <fstream>
#include <thread>

namespace gs::cpu {
namespace {

// Infinite if the group has no quota, which the two versions write as "max" and as -1.
double quota_of(const std::string& group) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(group + "/cpu.max") >> quota >> period)) {
    std::ifstream(group + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(group + "/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? quota / period : INFINITY;
}

int cores_in_affinity() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return static_cast<int>(std::thread::hardware_concurrency());
}

}  // namespace

std::optional<int> quota_in_cores(const std::string& root) {
  double least = INFINITY;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    if (!controllers.empty() && (',' + controllers + ',').find(",cpu,") == std::string::npos)
      continue;
    const std::string mount = root + "/sys/fs/cgroup" + (controllers.empty() ? "" : "/cpu");
    // A parent's quota holds too, and a container may see only its own group, at the top.
    for (size_t end = path.size(); end != std::string::npos; end = path.rfind('/')) {
      path.resize(end);
      least = std::min(least, quota_of(mount + path));
    }
  }
  constexpr double kMost = 1 << 20;
  return least < kMost ? std::optional(static_cast<int>(std::ceil(least))) : std::nullopt;
}

int usable_cores() {
  static const std::optional<int> quota = quota_in_cores("");
  const int cores = std::max(cores_in_affinity(), 1);
  return std::min(cores, quota.value_or(cores));
}

}  // namespace gs::cpu
