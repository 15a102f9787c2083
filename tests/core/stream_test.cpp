// Runs keep the order of the caller's stream, and never wait for it.
#include <chrono>
#include <optional>
#include <thread>

#include "core/harness/paths.hpp"
#include "core/harness/stream_gate.hpp"
#include "support/patterns.hpp"

namespace gpuscale::test {
namespace {

constexpr gpuscale_memory kDevice = GPUSCALE_MEMORY_DEVICE;

// Lets the host get ahead, where a gate would block the very wait that is being tested.
void delay(CUstream_st* stream) {
  cuda::enqueue_call(stream, [] { std::this_thread::sleep_for(std::chrono::milliseconds(50)); });
}

TEST_P(EveryGpuPath, ARunJoinsTheStreamAndDoesNotWait) {
  const Job job = Resize{640, 360, 854, 480}.job("nv12");
  const Plan plan = make_plan(job);
  const Picture picture = noise(job.source);
  const FrameBuffer arriving(picture, kDevice);
  FrameBuffer source(job.source, kDevice);
  const FrameBuffer output(job.output, kDevice);
  FrameBuffer leaving(job.output, kDevice);
  const cuda::Stream stream = cuda::make_stream();
  {
    const StreamGate gate(stream.get());
    source.enqueue_copy_from(arriving, stream.get());
    for (int run = 0; run < 8; ++run) plan.run(source.frame(), output.frame(), stream.get());
    EXPECT_TRUE(gate.is_holding()) << "a run waited for the stream";
    leaving.enqueue_copy_from(output, stream.get());
  }
  cuda::wait_for(stream.get());
  EXPECT_TRUE(is_right(leaving.read(), job, picture));
}

// Both streams are let go at once, so runs that shared the plan's own picture would overlap.
TEST_P(EveryGpuPath, TwoStageRunsOnTwoStreamsNeitherWaitNorMix) {
  const Job job = Resize{1280, 720, 640, 360}.job("nv12").with("linear=1");
  with_plan(job, [&](const Plan& plan) {
    const Picture pictures[] = {noise(job.source, 1), noise(job.source, 2)};
    const FrameBuffer sources[] = {{pictures[0], kDevice}, {pictures[1], kDevice}};
    const cuda::Stream streams[] = {cuda::make_stream(), cuda::make_stream()};
    std::vector<FrameBuffer> outputs;
    outputs.reserve(16);
    while (outputs.size() < outputs.capacity()) outputs.emplace_back(job.output, kDevice);
    {
      const StreamGate gates[] = {StreamGate(streams[0].get()), StreamGate(streams[1].get())};
      for (size_t i = 0; i < outputs.size(); ++i) {
        plan.run(sources[i % 2].frame(), outputs[i].frame(), streams[i % 2].get());
      }
      EXPECT_TRUE(gates[0].is_holding() && gates[1].is_holding()) << "a run waited for a stream";
    }
    for (const cuda::Stream& stream : streams) cuda::wait_for(stream.get());
    const Picture alone[] = {scale(plan, pictures[0], job.output),
                             scale(plan, pictures[1], job.output)};
    for (size_t i = 0; i < outputs.size(); ++i) {
      EXPECT_TRUE(same_pixels(outputs[i].read(), alone[i % 2])) << "run " << i;
    }
  });
}

TEST_P(EveryGpuPath, AHostOutputWaitsForTheStream) {
  const Job job = Resize{1280, 720, 640, 360}.job("nv12");
  const Plan plan = make_plan(job);
  const Picture picture = noise(job.source);
  const FrameBuffer arriving(picture, kDevice);
  FrameBuffer source(job.source, kDevice);
  const FrameBuffer output(job.output, GPUSCALE_MEMORY_HOST);
  const cuda::Stream stream = cuda::make_stream();

  // The first run leaves the buffers ready, so the second has no allocation to wait for.
  plan.run(source.frame(), output.frame(), stream.get());
  delay(stream.get());
  source.enqueue_copy_from(arriving, stream.get());
  plan.run(source.frame(), output.frame(), stream.get());
  EXPECT_TRUE(is_right(output.read(), job, picture));
}

TEST_P(EveryGpuPath, AHostSourceWaitsForTheStream) {
  const Job job = Resize{1280, 720, 640, 360}.job("nv12");
  const Plan plan = make_plan(job);
  const Picture picture = noise(job.source);
  const FrameBuffer output(job.output, kDevice);
  const cuda::Stream stream = cuda::make_stream();
  for (const Layout& layout :
       {Layout{}, Layout{.pinned = true}, Layout{.bottom_up = true, .pinned = true}}) {
    FrameBuffer source(job.source, GPUSCALE_MEMORY_HOST, layout);
    plan.run(source.frame(), output.frame(), stream.get());
    delay(stream.get());
    cuda::enqueue_call(stream.get(), [&] { source.write(picture); });
    plan.run(source.frame(), output.frame(), stream.get());
    EXPECT_TRUE(is_right(output.read(), job, picture)) << layout;
  }
}

struct Step {
  size_t from;  // indices of frames
  size_t to;
};

TEST_P(EveryGpuPath, ChainedRunsKeepTheirOrder) {
  const std::pair<const char*, std::vector<Step>> chains[] = {
      {"each output is the next input", {{3, 0}, {0, 1}, {1, 4}, {4, 2}, {2, 0}, {0, 3}}},
      {"two frames take turns", {{0, 1}, {1, 0}, {0, 1}, {1, 0}, {0, 1}, {1, 0}}},
      {"an output overwrites the last input", {{1, 0}, {3, 1}, {2, 3}, {4, 2}, {0, 4}}},
      {"an output overwrites an earlier input", {{1, 0}, {3, 4}, {4, 3}, {3, 1}}},
      {"an output overwrites the last output", {{0, 1}, {3, 1}, {0, 4}, {3, 4}}},
  };
  // Large and small, so that a short run can overtake a long one.
  const std::vector<Description> descriptions = {{"nv12", 1920, 1080},
                                                 {"nv12", 1280, 720},
                                                 {"nv12", 1280, 720},
                                                 {"nv12", 480, 270},
                                                 {"nv12", 480, 270}};
  const cuda::Stream stream = cuda::make_stream();

  for (const auto& chain : chains) {
    const std::vector<Step>& steps = chain.second;
    std::vector<Plan> plans;
    plans.reserve(steps.size());
    for (const Step& step : steps) {
      plans.push_back(make_plan({descriptions[step.from], descriptions[step.to]}));
    }
    const auto run_chain = [&](bool wait_after_each) {
      std::vector<FrameBuffer> frames;
      frames.reserve(descriptions.size());
      for (const Description& description : descriptions) {
        frames.emplace_back(noise(description, frames.size()), kDevice);
      }
      std::optional<StreamGate> gate;
      if (!wait_after_each) gate.emplace(stream.get());
      for (size_t i = 0; i < steps.size(); ++i) {
        plans[i].run(frames[steps[i].from].frame(), frames[steps[i].to].frame(), stream.get());
        if (wait_after_each) cuda::wait_for(stream.get());
      }
      gate.reset();
      cuda::wait_for(stream.get());
      return frames;
    };
    const std::vector<FrameBuffer> expected = run_chain(true);
    const std::vector<FrameBuffer> actual = run_chain(false);
    for (size_t i = 0; i < actual.size(); ++i) {
      EXPECT_TRUE(same_pixels(actual[i].read(), expected[i].read()))
          << chain.first << ": frame " << i;
    }
  }
}

// There are enough plans for the memory of the first to be wanted again while their runs are
// queued.
TEST_P(EveryGpuPath, PlansComeAndGoWithTheirRunsQueuedAndNeitherWaitNorMix) {
  const Description described("nv12", 160, 120);
  const Picture picture = noise(described);
  const FrameBuffer source(picture, kDevice);
  const cuda::Stream stream = cuda::make_stream();
  std::vector<std::pair<Job, FrameBuffer>> runs;
  for (int index = 0; index < 200; ++index) {
    const Job job{described, described.resized(60 + index, 50 + index % 7)};
    runs.emplace_back(index % 10 == 0 ? job.with("linear=1") : job,
                      FrameBuffer(job.output, kDevice));
  }
  const Device& gpu = device();
  for (int round = 0; round < 2; ++round) {
    const StreamGate gate(stream.get());
    for (const auto& [job, output] : std::span(runs).subspan(round * 100, 100)) {
      const bool is_linear = job.settings.number("linear") != 0;
      const Plan plan = is_linear ? job.plan_on(gpu) : make_plan(job, gpu);
      plan.run(source.frame(), output.frame(), stream.get());
    }
    EXPECT_TRUE(gate.is_holding()) << "a plan waited for the stream";
  }
  cuda::wait_for(stream.get());
  for (const auto& [job, output] : runs) ASSERT_TRUE(is_right(output.read(), job, picture)) << job;
}

TEST_P(EveryGpuPath, DroppingALargeFloatPictureDoesNotWait) {
  const Job job = Resize{3840, 2160, 64, 36}.job("nv12").with("linear=1");
  const FrameBuffer source(flat(job.source, 100), kDevice);
  const FrameBuffer output(job.output, kDevice);
  const cuda::Stream stream = cuda::make_stream();
  with_plan(job, [&](const Plan&) {
    {
      const StreamGate gate(stream.get());
      for (int turn = 0; turn < 3; ++turn)
        make_plan(job).run(source.frame(), output.frame(), stream.get());
      EXPECT_TRUE(gate.is_holding()) << "a plan waited for the stream";
    }
    cuda::wait_for(stream.get());
    EXPECT_TRUE(same_pixels(output.read(), flat(job.output, 100)));
  });
}

}  // namespace
}  // namespace gpuscale::test
