// A driver that is older than the build needs.
#include <gmock/gmock.h>

#include <gpuscale/gpuscale.hpp>

#include "core/harness/refusal.hpp"
#include "driver/stand_in.hpp"

namespace gpuscale::test {
namespace {

class DriverVersion : public testing::Test {
 protected:
  void TearDown() override { stand_in::set_version(CUDA_VERSION); }
};

TEST_F(DriverVersion, AnOldOneIsNamedAndLeavesTheCpu) {
  constexpr const char* kCause = "the NVIDIA driver is too old: it runs CUDA 12.0";
  stand_in::set_version(12000);
  const auto open_gpu = [] { const Device device(Options{{"backend", "cuda"}}); };
  EXPECT_TRUE(throws(GPUSCALE_ERROR_NO_DEVICE, open_gpu, kCause));

  const Device device;
  EXPECT_EQ(device.backend(), GPUSCALE_BACKEND_CPU);
  EXPECT_THAT(device.fallback_reason(), testing::HasSubstr(kCause));
  EXPECT_EQ(stand_in::live_handles(), 0);
}

TEST_F(DriverVersion, TheOldestThatIsDocumentedWillDo) {
  stand_in::set_version(CUDA_VERSION < 13000 ? 12010 : CUDA_VERSION / 1000 * 1000);
  EXPECT_EQ(Device().backend(), GPUSCALE_BACKEND_CUDA);
}

}  // namespace
}  // namespace gpuscale::test
