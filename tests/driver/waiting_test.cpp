// Plans come and go with no call in which the driver would wait, and in bounded memory.
#include <gtest/gtest.h>

#include <functional>
#include <gpuscale/gpuscale.hpp>

#include "driver/device_frame.hpp"
#include "driver/stand_in.hpp"

namespace gpuscale::test {
namespace {

class ChangingPictures : public testing::Test {
 protected:
  // `use` gets a source of another size at each turn.
  static void expect_no_wait_or_growth(int turns,
                                       const std::function<void(const gpuscale_image&)>& use) {
    const size_t waits = stand_in::wait_count();
    size_t early_peak = 0;
    size_t late_peak = 0;
    for (int turn = 0; turn < turns; ++turn) {
      use(make_image("nv12", 100 + turn % 97 * 2, 100 + turn % 89 * 2));
      size_t& peak = turn < turns / 2 ? early_peak : late_peak;
      peak = std::max(peak, stand_in::live_handles());
    }
    EXPECT_EQ(stand_in::wait_count(), waits);
    EXPECT_LE(late_peak, early_peak + early_peak / 4);
  }

  Device device_{Options{{"backend", "cuda"}}};
  gpuscale_image output_ = make_image("nv12", 64, 48);
  gpuscale_frame from_ = device_frame(uintptr_t{2} << 40, 8192);
  gpuscale_frame to_ = device_frame(uintptr_t{1} << 40, 1024);
};

TEST_F(ChangingPictures, EachWithAPlanOfItsOwn) {
  for (const Options& options : {Options{}, Options{{"path", "general"}}, {{"linear", "1"}}}) {
    expect_no_wait_or_growth(1000, [&](const gpuscale_image& source) {
      Plan(device_, source, output_, options).run(from_, to_);
    });
  }
}

TEST_F(ChangingPictures, ThroughThePlansThatTheDeviceKeeps) {
  expect_no_wait_or_growth(
      1000, [&](const gpuscale_image& source) { device_.convert(source, from_, output_, to_); });
}

TEST_F(ChangingPictures, InBatches) {
  expect_no_wait_or_growth(1000, [&](const gpuscale_image& source) {
    const gpuscale_convert_job job = make_convert_job(source, from_, output_, to_);
    device_.convert_batch({&job, 1});
  });
}

TEST_F(ChangingPictures, ALargeFloatPictureGoesBackToTheDriverInStreamOrder) {
  const Options linear{{"linear", "1"}};
  expect_no_wait_or_growth(4, [&](const gpuscale_image&) {
    Plan(device_, make_image("nv12", 3840, 2160), output_, linear).run(from_, to_);
  });
}

TEST_F(ChangingPictures, ANewPeakNeedsNoNewPlan) {
  gpuscale_image source = make_image("p010", 128, 96);
  source.transfer = GPUSCALE_TRANSFER_PQ;
  output_.transfer = GPUSCALE_TRANSFER_BT709;
  device_.convert(source, from_, output_, to_);
  const size_t handles = stand_in::live_handles();
  for (const float peak : {100.F, 600.F, 1000.F, 4000.F}) {
    source.peak_nits = peak;
    device_.convert(source, from_, output_, to_);
  }
  EXPECT_EQ(stand_in::live_handles(), handles);
}

}  // namespace
}  // namespace gpuscale::test
