// Choosing a back end, with a GPU and without.
#include <cstdlib>
#include <iostream>

#include "core/harness/devices.hpp"
#include "core/harness/refusal.hpp"
#include "support/gpu.hpp"

namespace gpuscale::test {
namespace {

TEST(Device, TheCpuIsNoFallbackWhenAskedFor) {
  EXPECT_EQ(shared_cpu().backend(), GPUSCALE_BACKEND_CPU);
  EXPECT_EQ(shared_cpu().context(), nullptr);
  EXPECT_EQ(shared_cpu().fallback_reason(), nullptr);
}

TEST(Device, TheDefaultIsTheGpu) {
  GPUSCALE_SKIP_WITHOUT_GPU();
  const Device device;
  EXPECT_EQ(device.backend(), GPUSCALE_BACKEND_CUDA);
  EXPECT_NE(device.context(), nullptr);
  EXPECT_EQ(device.fallback_reason(), nullptr);
}

TEST(Device, EachGpuIsDescribedAndNoOtherOpens) {
  GPUSCALE_SKIP_WITHOUT_GPU();
  const std::vector<gpuscale_gpu_info> gpus = list_gpus();
  ASSERT_FALSE(gpus.empty());
  for (const gpuscale_gpu_info& gpu : gpus) {
    EXPECT_STRNE(gpu.name, "");
    EXPECT_GT(gpu.memory_bytes, 1U << 28);
    EXPECT_GE(gpu.compute_major, 3);
    EXPECT_GE(gpu.driver_cuda_version, 11000);
  }

  const auto absent = static_cast<int32_t>(gpus.size());
  const std::string index = std::to_string(absent);
  auto info = sized<gpuscale_gpu_info>();
  EXPECT_TRUE(failed_with(GPUSCALE_ERROR_NO_DEVICE, gpuscale_gpu_describe(absent, &info), index));
  const auto open = [&] { const Device device(Options{{"backend", "cuda"}, {"device", index}}); };
  EXPECT_TRUE(throws(GPUSCALE_ERROR_NO_DEVICE, open, index));
}

testing::AssertionResult only_the_cpu_opens() {
  const auto open_cuda = [] { const Device device(Options{{"backend", "cuda"}}); };
  if (auto result = throws(GPUSCALE_ERROR_NO_DEVICE, list_gpus); !result) return result;
  const std::string cause = gpuscale_last_error();
  if (auto result = throws(GPUSCALE_ERROR_NO_DEVICE, open_cuda, cause); !result) return result;

  const Device device;
  if (device.backend() != GPUSCALE_BACKEND_CPU) return testing::AssertionFailure() << "not the CPU";
  const std::string reason = device.fallback_reason() != nullptr ? device.fallback_reason() : "";
  if (reason.find(cause) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << '"' << reason << "\" does not name " << cause;
}

// A driver reads CUDA_VISIBLE_DEVICES once, so hiding a GPU takes a new process.
TEST(DeviceDeathTest, WithoutAGpuCudaFailsAndAutoSaysWhy) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto check_with_gpus_hidden = [] {
    setenv("CUDA_VISIBLE_DEVICES", "-1", 1);
    const testing::AssertionResult result = only_the_cpu_opens();
    std::cerr << result.message();
    std::_Exit(result ? 0 : 1);
  };
  EXPECT_EXIT(check_with_gpus_hidden(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace gpuscale::test
