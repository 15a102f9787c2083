#pragma once

#include <optional>
#include <string>

namespace gs::cpu {

// At least 1, and within the process's CPU affinity and its container's quota.
int usable_cores();

// The least CPU quota of the process's control groups, rounded up to cores. `root` goes before
// /proc and /sys.
std::optional<int> quota_in_cores(const std::string& root);

}  // namespace gs::cpu
