// A GPU with no memory left gives a clear error, and works again once there is room.
#include "core/harness/paths.hpp"
#include "core/harness/refusal.hpp"
#include "support/gpu.hpp"
#include "support/patterns.hpp"

namespace gpuscale::test {
namespace {

std::vector<cuda::Memory> take_all_gpu_memory() {
  std::vector<cuda::Memory> blocks;
  for (size_t size = size_t{1} << 36; size >= size_t{1} << 16; size /= 2) {
    while (cuda::Memory block = cuda::try_allocate(size)) blocks.push_back(std::move(block));
  }
  return blocks;
}

TEST(FullGpu, RefusesWhatNeedsMemoryAndRecovers) {
  GPUSCALE_SKIP_WITHOUT_GPU();
  const Device device(Options{{"backend", "cuda"}});  // a new one has no buffers for host frames
  const Job large_tables = Resize{65535, 65535, 65521, 65519}.job("gray16", Kernel::lanczos(8));
  const Job job = Resize{3840, 2160, 1920, 1080}.job("nv12");
  const Plan plan = job.plan_on(device);
  const Picture picture = noise(job.source);
  const FrameBuffer host_source(picture, GPUSCALE_MEMORY_HOST);
  const FrameBuffer host_output(job.output, GPUSCALE_MEMORY_HOST);
  const FrameBuffer device_source(picture, GPUSCALE_MEMORY_DEVICE);
  const FrameBuffer device_output(job.output, GPUSCALE_MEMORY_DEVICE);
  const auto plan_large_tables = [&] { large_tables.plan_on(device); };
  const auto run_on_host_frames = [&] { plan.run(host_source.frame(), host_output.frame()); };
  {
    const std::vector<cuda::Memory> everything = take_all_gpu_memory();
    EXPECT_TRUE(throws(GPUSCALE_ERROR_OUT_OF_MEMORY, plan_large_tables, "memory"));
    EXPECT_TRUE(throws(GPUSCALE_ERROR_OUT_OF_MEMORY, run_on_host_frames, "memory"));

    // This needs no memory, not even the first time.
    plan.run(device_source.frame(), device_output.frame());
    EXPECT_TRUE(is_right(device_output.read(), job, picture));
  }
  EXPECT_NO_THROW(plan_large_tables());
  run_on_host_frames();
  EXPECT_TRUE(is_right(host_output.read(), job, picture));
}

}  // namespace
}  // namespace gpuscale::test
