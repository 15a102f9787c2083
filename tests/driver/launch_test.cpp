// Which jobs of a batch share a launch.
#include <gtest/gtest.h>

#include <gpuscale/gpuscale.hpp>
#include <vector>

#include "driver/stand_in.hpp"

namespace gpuscale::test {
namespace {

// No kernel runs, so nothing need lie at the address.
gpuscale_frame device_frame(uintptr_t address, ptrdiff_t pitch) {
  gpuscale_frame frame{sizeof frame, {}, {}, GPUSCALE_MEMORY_DEVICE};
  for (int plane = 0; plane < GPUSCALE_MAX_PLANES; ++plane) {
    frame.data[plane] = reinterpret_cast<uint8_t*>(address + (plane << 24));
    frame.pitch[plane] = pitch;
  }
  return frame;
}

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

}  // namespace
}  // namespace gpuscale::test
