// gpuscale_convert, and the plans that it keeps.
#include <future>

#include "core/harness/allocation_count.hpp"
#include "core/harness/devices.hpp"
#include "core/harness/paths.hpp"
#include "core/harness/refusal.hpp"
#include "support/patterns.hpp"

namespace gpuscale::test {
namespace {

Picture convert(const Device& device, const Job& job, const Picture& picture,
                const Options& options) {
  const FrameBuffer source(picture, GPUSCALE_MEMORY_HOST);
  const FrameBuffer output(job.output, GPUSCALE_MEMORY_HOST);
  device.convert(job.source.image(), source.frame(), job.output.image(), output.frame(), options,
                 GPUSCALE_STREAM_PER_THREAD);
  return output.read();
}

// More than a device keeps, and some that differ in one option or one tag alone.
std::vector<Job> many_jobs() {
  const Resize resize{48, 32, 30, 44};
  std::vector<Job> jobs{
      resize.job("nv12", Kernel::named("area")),    resize.job("nv12", Kernel::bicubic(0, 0.5)),
      resize.job("nv12", Kernel::bicubic(0, 0.75)), resize.job("nv12").with("crop=40x30+1+1"),
      resize.job("nv12").with("crop=40x30+2+1"),    resize.convert("nv12 matrix=bt601", "rgb24"),
      resize.convert("nv12 matrix=bt709", "rgb24"), resize.convert("rgb24", "nv12 range=full"),
      resize.convert("rgb24", "nv12 range=limited")};
  for (int width = 14; width < 74; ++width) jobs.push_back(Resize{48, 32, width, 20}.job("nv12"));
  return jobs;
}

TEST_P(EveryPath, SixteenThreadsConvertJobsThatKeepChanging) {
  const std::vector<Job> jobs = many_jobs();
  const char* path = !on_gpu() ? "auto" : GetParam() == GPUSCALE_PATH_TENSOR ? "tensor" : "general";
  std::vector<Job> taken;
  std::vector<Picture> expected;
  for (const Job& job : jobs) {
    with_result(job, noise(job.source), [&](const Picture& output) {
      taken.push_back(job);
      expected.push_back(output);
    });
  }
  ASSERT_GT(taken.size(), 64);

  std::vector<std::future<void>> threads;
  threads.reserve(16);
  for (size_t thread = 0; thread < 16; ++thread) {
    threads.push_back(std::async(std::launch::async, [&, thread] {
      for (size_t turn = 0; turn < taken.size(); ++turn) {
        const size_t index = (4 * thread + turn) % taken.size();
        const Job& job = taken[index];
        Options options = job.options();
        options.set("path", path);
        EXPECT_TRUE(
            same_pixels(convert(device(), job, noise(job.source), options), expected[index]))
            << job;
      }
    }));
  }
  for (auto& thread : threads) thread.get();
}

// Planning allocates, and a run on the CPU with a kept plan does not.
class Convert : public testing::Test {
 protected:
  bool plans_anew(int output_width) const {
    const gpuscale_image output = make_image("gray", output_width, 8);
    const size_t before = allocation_count();
    device_.convert(source_.description.image(), from_.frame(), output, to_.frame(), options_);
    return allocation_count() != before;
  }

 private:
  Options options_{{"backend", "cpu"}, {"threads", "1"}};
  Device device_{options_};
  Picture source_ = noise({"gray", 8, 8});
  FrameBuffer from_{source_, GPUSCALE_MEMORY_HOST};
  FrameBuffer to_{Description("gray", 128, 8), GPUSCALE_MEMORY_HOST};
};

TEST_F(Convert, KeepsThePlansThatWereUsedMostLately) {
  for (int width = 1; width <= 64; ++width) EXPECT_TRUE(plans_anew(width));
  EXPECT_FALSE(plans_anew(1));
  EXPECT_TRUE(plans_anew(65));
  EXPECT_FALSE(plans_anew(1));
  EXPECT_FALSE(plans_anew(3));
  EXPECT_TRUE(plans_anew(2));
}

TEST_P(EveryBackend, ALookupSharesAPlanThatOutlivesItsPlaceInTheCache) {
  const Job job = Resize{48, 32, 30, 44}.job("nv12");
  const auto look_up = [&](int width) {
    return Plan::lookup(device(), job.source.image(), job.output.resized(width, 44).image(),
                        job.options());
  };
  const Plan plan = look_up(30);
  const void* text = gpuscale_plan_text(plan.get());
  EXPECT_EQ(gpuscale_plan_text(look_up(30).get()), text);
  for (int width = 31; width < 100; ++width) look_up(width);
  EXPECT_NE(gpuscale_plan_text(look_up(30).get()), text);

  const Picture source = noise(job.source);
  EXPECT_TRUE(is_right(scale(plan, source, job.output), job, source));
}

TEST_F(Convert, RefusesWhatAPlanOrARunWould) {
  const gpuscale_image image = make_image("gray", 8, 8);
  const gpuscale_image packed = make_image("yuyv422", 4, 8);
  const FrameBuffer buffer(Description("gray", 8, 8), GPUSCALE_MEMORY_HOST);
  const gpuscale_frame* frame = &buffer.frame();
  const gpuscale_device* cpu = shared_cpu().get();
  EXPECT_TRUE(is_invalid(gpuscale_convert(nullptr, &image, frame, &image, frame, nullptr, nullptr),
                         "device"));
  EXPECT_TRUE(
      is_invalid(gpuscale_convert(cpu, nullptr, frame, &image, frame, nullptr, nullptr), "source"));
  EXPECT_TRUE(is_invalid(gpuscale_convert(cpu, &image, frame, &image, nullptr, nullptr, nullptr),
                         "output"));
  EXPECT_TRUE(failed_with(GPUSCALE_ERROR_UNSUPPORTED,
                          gpuscale_convert(cpu, &image, frame, &packed, frame, nullptr, nullptr),
                          "yuyv422"));
}

}  // namespace
}  // namespace gpuscale::test
