// Which jobs of a batch share a launch.
#include <gtest/gtest.h>

#include <gpuscale/gpuscale.hpp>
#include <vector>

#include "driver/device_frame.hpp"
#include "driver/stand_in.hpp"

namespace gpuscale::test {
namespace {

class BatchLaunches : public testing::Test {
 protected:
  Plan plan_from(const char* format, int width, int height) const {
    return {device_, make_image(format, width, height), make_image("gbrpf32", 224, 224)};
  }

  // The jobs take the plans in turn.
  static size_t count_for(size_t job_count, std::initializer_list<const Plan*> plans,
                          ptrdiff_t source_pitch = 4096) {
    const gpuscale_frame source = device_frame(uintptr_t{2} << 40, source_pitch);
    std::vector<gpuscale_frame> outputs(job_count);
    std::vector<gpuscale_run_job> jobs(job_count);
    for (size_t index = 0; index < job_count; ++index) {
      outputs[index] = device_frame((uintptr_t{1} << 40) + (index << 26), 1024);
      jobs[index] = make_run_job(*plans.begin()[index % plans.size()], source, outputs[index]);
    }
    const size_t before = stand_in::launch_count();
    run_batch(jobs);
    return stand_in::launch_count() - before;
  }

 private:
  Device device_{Options{{"backend", "cuda"}}};
};

TEST_F(BatchLaunches, SmallPicturesOfMixedSizesTakeOneForEach256) {
  const Plan wide = plan_from("rgb24", 500, 375);
  const Plan tall = plan_from("rgb24", 375, 500);
  const Plan largest = plan_from("rgb24", 640, 480);
  EXPECT_EQ(count_for(256, {&wide, &tall, &largest}), 1);
  EXPECT_EQ(count_for(257, {&wide, &tall, &largest}), 2);
  EXPECT_EQ(count_for(520, {&wide, &tall, &largest}), 3);
}

TEST_F(BatchLaunches, BottomUpPicturesShareOne) {
  const Plan plan = plan_from("rgb24", 500, 375);
  EXPECT_EQ(count_for(10, {&plan}, -4096), 1);
}

TEST_F(BatchLaunches, OthersRunAloneAndDoNotSplitTheRest) {
  const Plan small = plan_from("rgb24", 500, 375);
  const Plan large = plan_from("rgb24", 641, 480);
  const Plan deep = plan_from("gbrp10", 500, 375);
  EXPECT_EQ(count_for(10, {&small, &large}), 1 + 5);
  EXPECT_EQ(count_for(10, {&small, &deep}), 1 + 5);
  EXPECT_EQ(count_for(10, {&small}, ptrdiff_t{1} << 31), 10);
}

TEST(LaunchesWithoutPlans, AreTwoForEach128PicturesOfAnySize) {
  const Device device(Options{{"backend", "cuda"}});
  const gpuscale_image sources[] = {make_image("rgb24", 500, 375), make_image("nv12", 1920, 1080),
                                    make_image("gray16", 31, 2000)};
  const gpuscale_image output = make_image("gbrpf16", 224, 224);
  const gpuscale_frame from = device_frame(uintptr_t{2} << 40, 4096);
  const gpuscale_frame to = device_frame(uintptr_t{1} << 40, 1024);
  const auto count_for = [&](size_t job_count, const Options& options) {
    std::vector<gpuscale_convert_job> jobs(job_count);
    for (size_t index = 0; index < job_count; ++index)
      jobs[index] = make_convert_job(sources[index % 3], from, output, to);
    const size_t before = stand_in::launch_count();
    device.convert_batch(jobs, options);
    return stand_in::launch_count() - before;
  };
  EXPECT_EQ(count_for(0, {}), 0);
  EXPECT_EQ(count_for(128, {}), 2);
  EXPECT_EQ(count_for(129, {}), 4);
  EXPECT_EQ(count_for(128, {{"fit", "pad"}}), 3) << "one more fills the bars";
}

}  // namespace
}  // namespace gpuscale::test
