// How many cores the library takes for its own.
#include "cpu/cores.hpp"

#include <gpuscale/gpuscale.h>
#include <gtest/gtest.h>
#include <sched.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <future>
#include <map>

namespace gpuscale::test {
namespace {

namespace fs = std::filesystem;

std::optional<int> quota_with(const std::string& groups,
                              std::map<std::string, std::string> files_of_groups) {
  const fs::path root = fs::temp_directory_path() / ("gpuscale-cores-" + std::to_string(getpid()));
  files_of_groups["../../../proc/self/cgroup"] = groups;
  for (const auto& [name, text] : files_of_groups) {
    const fs::path path = (root / "sys/fs/cgroup" / name).lexically_normal();
    fs::create_directories(path.parent_path());
    std::ofstream(path) << text;
  }
  const std::optional<int> quota = gs::cpu::quota_in_cores(root);
  fs::remove_all(root);
  return quota;
}

TEST(Cores, TheLeastQuotaOfAGroupAndItsParentsCounts) {
  EXPECT_EQ(quota_with("0::/\n", {{"cpu.max", "250000 100000\n"}}), 3);
  EXPECT_EQ(quota_with("0::/\n", {{"cpu.max", "max 100000\n"}}), std::nullopt);
  EXPECT_EQ(quota_with("0::/pod/job\n",
                       {{"pod/cpu.max", "50000 100000\n"}, {"pod/job/cpu.max", "400000 100000\n"}}),
            1);
  const std::string first_version = "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n";
  EXPECT_EQ(quota_with(first_version, {{"cpu/cpu.cfs_quota_us", "400000\n"},
                                       {"cpu/cpu.cfs_period_us", "100000\n"}}),
            4);
  EXPECT_EQ(quota_with(first_version,
                       {{"cpu/cpu.cfs_quota_us", "-1\n"}, {"cpu/cpu.cfs_period_us", "100000\n"}}),
            std::nullopt);
  EXPECT_EQ(quota_with("", {}), std::nullopt);
}

TEST(Cores, FollowTheAffinity) {
  const auto count_on_one_core = [] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    return sched_setaffinity(0, sizeof one, &one) == 0 ? gpuscale_core_count() : 0;
  };
  EXPECT_EQ(std::async(std::launch::async, count_on_one_core).get(), 1);
}

}  // namespace
}  // namespace gpuscale::test
