#include "core/harness/allocation_count.hpp"
#include "core/harness/paths.hpp"
#include "support/patterns.hpp"

namespace gpuscale::test {
namespace {

size_t allocations_in_runs(const Plan& plan, const FrameBuffer& source, const FrameBuffer& output) {
  const size_t before = allocation_count();
  for (int run = 0; run < 50; ++run) plan.run(source.frame(), output.frame());
  return allocation_count() - before;
}

TEST(AllocationCount, SeesIntoTheLibrary) {
  const size_t before = allocation_count();
  const Options options;
  EXPECT_GT(allocation_count(), before);
}

TEST_P(EveryPath, ARunAllocatesNothing) {
  for (const Job& job : varied_jobs({160, 90, 250, 60})) {
    const Picture picture = noise(job.source);
    with_plan(job, [&](const Plan& plan) {
      const FrameBuffer source(picture, memory());
      const FrameBuffer output(job.output, memory());
      EXPECT_EQ(allocations_in_runs(plan, source, output), 0U);
      EXPECT_TRUE(is_right(output.read(), job, picture));
    });
  }
}

TEST_P(EveryGpuPath, HostFramesAllocateOnlyInTheFirstRun) {
  const Job job = Resize{320, 180, 500, 120}.job("nv12");
  const Plan plan = make_plan(job);
  const FrameBuffer source(noise(job.source), GPUSCALE_MEMORY_HOST);
  const FrameBuffer output(job.output, GPUSCALE_MEMORY_HOST);
  plan.run(source.frame(), output.frame());
  EXPECT_EQ(allocations_in_runs(plan, source, output), 0U);
}

}  // namespace
}  // namespace gpuscale::test
