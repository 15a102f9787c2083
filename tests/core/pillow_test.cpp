// match=pillow. The Python tests compare it with Pillow itself.
#include "core/harness/devices.hpp"
#include "core/harness/paths.hpp"
#include "core/harness/pillow_jobs.hpp"
#include "core/harness/refusal.hpp"

namespace gpuscale::test {
namespace {

Picture on_cpu(const Job& job, const Picture& picture) {
  const FrameBuffer source(picture, GPUSCALE_MEMORY_HOST);
  const FrameBuffer output(job.output, GPUSCALE_MEMORY_HOST);
  job.plan_on(shared_cpu()).run(source.frame(), output.frame());
  return output.read();
}

TEST_P(EveryBackend, PlansAndBatchesMatchPillowAlike) {
  for (int seed = 1; seed <= 150; ++seed) {
    Random random(seed);
    const Job job = random_pillow_job(random);
    const Layout layout = random.pick(kPillowLayouts);
    const Picture picture = noise(job.source);
    const FrameBuffer source(picture, memory(), layout);
    const FrameBuffer planned(job.output, memory(), layout);
    const FrameBuffer batched(job.output, memory(), layout);
    job.plan_on(device()).run(source.frame(), planned.frame());
    const gpuscale_image images[] = {job.source.image(), job.output.image()};
    device().convert_batch(
        std::array{make_convert_job(images[0], source.frame(), images[1], batched.frame())},
        job.options());
    const Picture expected = on_cpu(job, picture);
    ASSERT_TRUE(same_pixels(planned.read(), expected)) << job << ", " << layout;
    ASSERT_TRUE(same_pixels(batched.read(), expected)) << job << ", " << layout;
  }
}

TEST(MatchPillow, TurnsComeAfterTheResize) {
  const Job upright = Resize{31, 20, 13, 9}.job("gray").with("match=pillow");
  const Picture picture = noise(upright.source);
  const Job turned = Resize{31, 20, 9, 13}.job("gray").with("match=pillow rotate=90");
  const Job only_turned = Resize{13, 9, 9, 13}.job("gray").with("rotate=90");
  EXPECT_TRUE(same_pixels(on_cpu(turned, picture), on_cpu(only_turned, on_cpu(upright, picture))));
}

TEST(MatchPillow, WhatPillowDoesNotDoIsRefused) {
  const std::array<const char*, 4> refusals[] = {{"nv12", "rgb24", "", "RGB or grey"},
                                                 {"rgb48", "rgb24", "", "8 bits"},
                                                 {"rgb24", "rgb48", "", "8 bits"},
                                                 {"rgb24", "rgba", "", "no channel"},
                                                 {"rgb24", "gray", "", "no channel"},
                                                 {"rgb24", "rgb24 transfer=linear", "", "colours"},
                                                 {"rgb24", "rgb24", "linear=1", "linear"},
                                                 {"rgb24", "rgb24", "kernel=spline36", "kernel"},
                                                 {"rgb24", "rgb24", "crop=8.5x8", "whole pixels"}};
  for (const auto& [from, to, options, cause] : refusals) {
    const Job job = Resize{20, 20, 10, 10}.convert(from, to).with("match=pillow").with(options);
    EXPECT_TRUE(throws(
        GPUSCALE_ERROR_UNSUPPORTED, [&] { job.plan_on(shared_cpu()); }, cause))
        << job;
  }
  EXPECT_TRUE(is_invalid(gpuscale_options_check(Options{{"kernel", "box"}}.get()), "match=pillow"));
}

}  // namespace
}  // namespace gpuscale::test
