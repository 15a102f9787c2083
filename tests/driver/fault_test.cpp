// Each driver call and each allocation fails in turn.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>
#include <set>

#include "driver/heap.hpp"
#include "driver/scenarios.hpp"
#include "driver/stand_in.hpp"

namespace gpuscale::test {
namespace {

using testing::HasSubstr;

// Destructors make these, and have nobody to tell. The last two also begin other work.
const std::set<std::string> kCleanUpCalls = {"cuCtxPopCurrent",
                                             "cuCtxSynchronize",
                                             "cuDevicePrimaryCtxRelease",
                                             "cuEventDestroy",
                                             "cuMemFree",
                                             "cuMemFreeHost",
                                             "cuModuleUnload",
                                             "cuStreamDestroy",
                                             "cuCtxPushCurrent",
                                             "cuThreadExchangeStreamCaptureMode"};

class EachFault : public testing::TestWithParam<Scenario> {
 protected:
  // This also makes the tables that last as long as the process.
  void SetUp() override {
    ASSERT_EQ(GetParam().run(expected_), GPUSCALE_OK) << gpuscale_last_error();
  }

  struct Attempt {
    gpuscale_status status;
    ptrdiff_t blocks_left;
  };

  Attempt attempt() {
    std::ranges::fill(output_, 0);
    const ptrdiff_t blocks = heap::live_blocks();
    const gpuscale_status status = GetParam().run(output_);
    return {status, heap::live_blocks() - blocks};
  }

  void expect_clean(const Attempt& result) const {
    EXPECT_EQ(result.blocks_left, 0);
    EXPECT_EQ(stand_in::live_handles(), 0);
    EXPECT_EQ(stand_in::context_depth(), 0);
    if (result.status == GPUSCALE_OK && !GetParam().on_gpu) {
      EXPECT_TRUE(output_ == expected_) << "the pixels are wrong";
    }
  }

 private:
  std::vector<uint8_t> expected_ = std::vector<uint8_t>(kScenarioBytes);
  std::vector<uint8_t> output_ = expected_;
};

class EachDriverFault : public EachFault {};

TEST_P(EachDriverFault, IsReportedAndLeaksNothing) {
  for (const CUresult fault : {CUDA_ERROR_LAUNCH_FAILED, CUDA_ERROR_OUT_OF_MEMORY}) {
    size_t turn = 0;
    for (; !HasFailure(); ++turn) {
      stand_in::fail_after(turn, fault);
      const Attempt result = attempt();
      const char* call = stand_in::stop_failing();
      if (call == nullptr) break;

      SCOPED_TRACE(testing::Message() << "call " << turn << ", " << call);
      expect_clean(result);
      const std::string name(call, std::strcspn(call, "_"));  // without its version
      // The JPEG coders try again with less.
      const bool may_recover = fault == CUDA_ERROR_OUT_OF_MEMORY &&
                               name.starts_with("cuMemAlloc") &&
                               std::string_view(GetParam().name).starts_with("jpeg");
      if (may_recover) {
        EXPECT_EQ(result.status, GPUSCALE_OK) << gpuscale_last_error();
      } else if (result.status == GPUSCALE_OK) {
        EXPECT_THAT(kCleanUpCalls, testing::Contains(name));
      } else if (fault == CUDA_ERROR_OUT_OF_MEMORY) {
        EXPECT_EQ(result.status, GPUSCALE_ERROR_OUT_OF_MEMORY);
        EXPECT_THAT(gpuscale_last_error(),
                    HasSubstr(name == "cuMemAllocHost" ? "the host is out of pinned memory"
                                                       : "the GPU is out of memory"));
      } else {
        EXPECT_EQ(result.status, GPUSCALE_ERROR_DEVICE);
        EXPECT_THAT(gpuscale_last_error(), testing::ContainsRegex("cannot .*: a fault that"));
      }
    }
    EXPECT_GT(turn, 20);
  }
}

TEST_P(EachFault, OfAnAllocationIsReportedAndLeaksNothing) {
  if (!heap::is_replaced()) GTEST_SKIP() << "A sanitizer has the allocator";
  size_t turn = 0;
  for (; !HasFailure(); ++turn) {
    heap::fail_after(turn);
    const Attempt result = attempt();
    if (!heap::stop_failing()) break;

    SCOPED_TRACE(testing::Message() << "allocation " << turn);
    expect_clean(result);
    if (result.status != GPUSCALE_OK) {
      EXPECT_EQ(result.status, GPUSCALE_ERROR_OUT_OF_MEMORY) << gpuscale_last_error();
      EXPECT_THAT(gpuscale_last_error(), HasSubstr("memory"));
    }
  }
  EXPECT_GT(turn, 20);
}

std::vector<Scenario> gpu_scenarios() {
  std::vector<Scenario> scenarios = all_scenarios();
  std::erase_if(scenarios, [](const Scenario& scenario) { return !scenario.on_gpu; });
  return scenarios;
}

INSTANTIATE_TEST_SUITE_P(, EachFault, testing::ValuesIn(all_scenarios()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, EachDriverFault, testing::ValuesIn(gpu_scenarios()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace gpuscale::test
