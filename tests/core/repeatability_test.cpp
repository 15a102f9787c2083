// Results that must be the same to the bit.
#include <array>
#include <future>

#include "core/harness/paths.hpp"
#include "support/patterns.hpp"

namespace gpuscale::test {
namespace {

TEST_P(EveryPath, TheSameSizeGivesTheSameBits) {
  const auto expect_copy = [&](const Job& job) {
    const Picture source = noise(job.source);
    with_plan(job, [&](const Plan& plan) {
      EXPECT_TRUE(same_pixels(scale(plan, source, job.output), source));
    });
  };
  constexpr Resize kSame{131, 77, 131, 77};
  for (const Format& format : output_formats()) expect_copy(kSame.job(format.name));
  for (const Kernel& kernel : named_kernels()) expect_copy(kSame.job("p010", kernel));
  for (const char* idle : {"linear=1", "antiring=1", "dither=blue", "interlaced=1", "fit=pad"}) {
    expect_copy(kSame.job("nv12").with(idle));
  }
}

TEST_P(EveryPath, ARunRepeatsExactly) {
  for (const Job& job : varied_jobs({320, 180, 213, 241})) {
    const Picture source = noise(job.source);
    with_plan(job, [&](const Plan& plan) {
      const Picture first = scale(plan, source, job.output);
      scale(plan, binary_noise(job.source), job.output);  // to change whatever a plan keeps
      EXPECT_TRUE(same_pixels(scale(plan, source, job.output), first));
      EXPECT_TRUE(same_pixels(scale(make_plan(job), source, job.output), first));
    });
  }
}

// Aligned rows go by TMA, and a thread block then takes many output tiles of a large picture in
// turn. With rows at an odd address, each tile gets a thread block of its own.
TEST_P(EveryGpuPath, TheSourcesAlignmentChangesNoBit) {
  constexpr Resize kSame{3830, 2150, 3830, 2150};
  constexpr Resize kHalved{3840, 2160, 1914, 1078};
  for (const Job& job : {kSame.convert("nv12", "rgba"), kSame.convert("nv12", "yuv420p"),
                         kHalved.convert("yuv420p", "rgb24"), kHalved.job("rgb24"),
                         kHalved.convert("p010 transfer=pq", "nv12 transfer=bt709")}) {
    const Picture source = noise(job.source);
    with_plan(job, [&](const Plan& plan) {
      EXPECT_TRUE(same_pixels(scale(plan, source, job.output),
                              scale(plan, source, job.output, {memory(), {.offset = 2}})));
    });
  }
}

TEST(CpuThreads, TheirCountChangesNoBit) {
  constexpr Resize kResizes[] = {{320, 180, 501, 283}, {640, 360, 150, 171}, {500, 40, 900, 2}};
  for (const Resize& resize : kResizes) {
    for (const Job& job : varied_jobs(resize)) {
      const FrameBuffer source(noise(job.source), GPUSCALE_MEMORY_HOST);
      const auto scale_with = [&](const char* threads) {
        const Device device(Options{{"backend", "cpu"}, {"threads", threads}});
        const FrameBuffer output(job.output, GPUSCALE_MEMORY_HOST);
        job.plan_on(device).run(source.frame(), output.frame());
        return output.read();
      };
      const Picture alone = scale_with("1");
      for (const char* threads : {"0", "2", "7", "32"}) {
        EXPECT_TRUE(same_pixels(scale_with(threads), alone)) << job << ", threads=" << threads;
      }
    }
  }
}

TEST_P(EveryPath, ThreadsCanShareAPlan) {
  // Each thread has its own picture and stream. On a GPU, half of them use host frames.
  const auto work = [](const Job& job, const Plan& plan, int seed) {
    const gpuscale_memory where = seed % 2 == 0 ? memory() : GPUSCALE_MEMORY_HOST;
    const cuda::Stream stream = on_gpu() ? cuda::make_stream() : nullptr;
    const Picture picture = noise(job.source, seed);
    const FrameBuffer source(picture, where);
    std::vector<FrameBuffer> outputs;
    outputs.reserve(12);
    while (outputs.size() < outputs.capacity()) outputs.emplace_back(job.output, where);

    for (const FrameBuffer& output : outputs)
      plan.run(source.frame(), output.frame(), stream.get());
    if (stream) cuda::wait_for(stream.get());

    const Picture first = outputs.front().read();
    ASSERT_TRUE(is_right(first, job, picture)) << "thread " << seed;
    for (const FrameBuffer& output : outputs) {
      ASSERT_TRUE(same_pixels(output.read(), first)) << "thread " << seed;
    }
  };
  // The last two go through a picture that the plan keeps, which runs must not use at once.
  const Resize small{256, 144, 200, 120};
  for (const Job& job : {Resize{640, 360, 500, 300}.job("nv12"), small.job("nv12").with("linear=1"),
                         small.job("yuva420p")}) {
    with_plan(job, [&](const Plan& plan) {
      std::array<std::future<void>, 16> threads;
      for (size_t i = 0; i < threads.size(); ++i) {
        threads[i] = std::async(std::launch::async, work, job, std::cref(plan), i);
      }
      for (std::future<void>& thread : threads) thread.get();
    });
  }
}

}  // namespace
}  // namespace gpuscale::test
