// Runs can be captured in a CUDA graph, which then works on whatever the frames hold.
#include "core/harness/paths.hpp"
#include "core/harness/refusal.hpp"
#include "support/gpu.hpp"
#include "support/patterns.hpp"

namespace gpuscale::test {
namespace {

struct Captured {
  explicit Captured(Job its_job) : job(std::move(its_job)) {}

  void expect_right_launches(
      const std::function<void()>& enqueue, const std::function<void()>& between = [] {}) {
    const cuda::Graph graph = cuda::capture(stream.get(), enqueue);
    for (int seed = 1; seed <= 2; ++seed) {
      between();
      const Picture picture = noise(job.source, seed);
      source.write(picture);
      cuda::launch(graph, stream.get());
      cuda::wait_for(stream.get());
      EXPECT_TRUE(is_right(output.read(), job, picture)) << job;
    }
  }

  Job job;
  FrameBuffer source{job.source, GPUSCALE_MEMORY_DEVICE};
  FrameBuffer output{job.output, GPUSCALE_MEMORY_DEVICE};
  cuda::Stream stream = cuda::make_stream();
};

constexpr Resize kResize{200, 120, 90, 70};

TEST_P(EveryGpuPath, RunsAreCapturedInAGraph) {
  for (const Job& job : varied_jobs(kResize)) {
    Captured work(job);
    with_plan(job, [&](const Plan& plan) {
      const auto run = make_run_job(plan, work.source.frame(), work.output.frame());
      work.expect_right_launches([&] {
        for (int turn = 0; turn < 2; ++turn) plan.run(*run.source, *run.output, work.stream.get());
      });
      work.expect_right_launches([&] { run_batch({&run, 1}, work.stream.get()); });
    });
  }
}

TEST(Graph, KeepsWhatAConversionOrABatchMadeDuringItsCapture) {
  GPUSCALE_SKIP_WITHOUT_GPU();
  const Device device(Options{{"backend", "cuda"}});
  const FrameBuffer other(Description("gray", 256, 8), GPUSCALE_MEMORY_DEVICE);
  const FrameBuffer other_output(Description("gray", 8, 8), GPUSCALE_MEMORY_DEVICE);
  const auto turn_over_the_cache = [&] {
    const gpuscale_image small = make_image("gray", 8, 8);
    for (int width = 1; width <= 256; ++width) {
      const gpuscale_image image = make_image("gray", width, 8);
      device.convert(image, other.frame(), small, other_output.frame());
      device.convert_batch(
          std::array{make_convert_job(image, other.frame(), small, other_output.frame())});
    }
  };
  for (const Job& job : varied_jobs(kResize)) {
    Captured work(job);
    const gpuscale_image from = job.source.image();
    const gpuscale_image to = job.output.image();
    const auto call = make_convert_job(from, work.source.frame(), to, work.output.frame());
    work.expect_right_launches(
        [&] {
          device.convert_batch({&call, 1}, job.options(), work.stream.get());
        },
        turn_over_the_cache);
    work.expect_right_launches(
        [&] {
          device.convert(from, *call.source_frame, to, *call.output_frame, job.options(),
                         work.stream.get());
        },
        turn_over_the_cache);
  }
}

TEST_P(EveryGpuPath, AHostFrameIsRefusedInAGraph) {
  const Captured work(kResize.job("nv12"));
  const Plan plan = make_plan(work.job);
  const FrameBuffer on_host(work.job.source, GPUSCALE_MEMORY_HOST);
  const auto capture = [&] {
    cuda::capture(work.stream.get(),
                  [&] { plan.run(on_host.frame(), work.output.frame(), work.stream.get()); });
  };
  EXPECT_TRUE(throws(GPUSCALE_ERROR_UNSUPPORTED, capture, "host frame"));
}

}  // namespace
}  // namespace gpuscale::test
