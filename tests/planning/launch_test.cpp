// Seeded jobs, planned for each generation of GPU.
#include <gmock/gmock.h>

#include <set>

#include "core/harness/random_jobs.hpp"
#include "cuda/blend/blend_launch.hpp"
#include "cuda/general/batch_launch.hpp"
#include "cuda/pillow/pillow_launch.hpp"
#include "cuda/tensor/curve_tables.hpp"
#include "planning/planner.hpp"

namespace gpuscale::test {
namespace {

using gs::cuda::kKernels;
using gs::cuda::Launch;

// Everyday formats and ratios, which have the most variants.
Job everyday_job(Random& random) {
  constexpr const char* kFormats[] = {"nv12",  "yuv420p", "p010", "yuv444p10", "gray",
                                      "rgb24", "bgr0",    "rgba", "argb",      "gbrp"};
  const char* const others[] = {"nv12", "yuv420p", "gbrpf32", random.pick(kFormats),
                                random.pick(kFormats)};
  const int longest = random.one_in(2) ? 480 : 4096;
  const int width = random.between(16, longest);
  const int height = random.between(16, longest);
  const double ratio = random.one_in(6) ? 1 : std::exp2(5 * random.fraction() - 3);
  const Resize resize{width, height, static_cast<int>(width * ratio),
                      static_cast<int>(height * ratio)};
  const std::string from = random.pick(kFormats);
  const std::string to = random.one_in(2) ? from : random.pick(others);
  const std::string transfer = random.one_in(5) ? random.one_in(2) ? "pq" : "hlg" : "bt1886";
  Job job = resize.convert(from + " transfer=" + transfer, to + " transfer=bt1886");
  job.kernel = random.pick(named_kernels());
  return random.one_in(8) ? job.with("antiring=1") : job;
}

std::vector<Job> seeded_jobs() {
  std::vector<Job> jobs{Resize{65535, 65535, 1, 1}.job("nv12"),
                        Resize{1, 1, 65535, 65535}.job("rgb24"),
                        Resize{65535, 1, 1, 65535}.job("rgbaf32").with("antiring=1"),
                        Resize{65535, 65535, 65521, 65519}.job("p010"),
                        Resize{9, 9, 100, 65535}.job("yuv420p").with("fit=pad")};
  for (const char* from : {"p010 transfer=pq", "p010 transfer=hlg dolby_vision=8"}) {
    for (const std::string to :
         {"nv12 transfer=bt1886", "nv12 transfer=srgb", "rgb24 transfer=bt1886"}) {
      for (const Resize& resize : {Resize{3840, 2160, 1920, 1080}, {3840, 2160, 3840, 2160}})
        jobs.push_back(resize.convert(from, to + " primaries=bt709"));
    }
  }
  for (int seed = 1; seed <= 4000; ++seed) {
    Random random(seed);
    jobs.push_back(seed % 3 != 0 ? everyday_job(random)
                                 : random_mixture(random, seed % 2 == 0 ? 80 : 3000));
  }
  return jobs;
}

class EachGpu : public testing::TestWithParam<NamedGpu> {
 protected:
  void check(const Launch& launch) {
    const gs::cuda::GpuProperties& gpu = GetParam().properties;
    const gs::cuda::KernelVariant& kernel = kKernels[launch.kernel];
    const gs::cuda::LaunchShape& shape = launch.shape;
    SCOPED_TRACE(kernel.name);
    reached_.insert(kernel.name);
    EXPECT_TRUE(!shape.is_dependent || gpu.architecture >= 90);
    EXPECT_TRUE(shape.grid_x >= 1 && shape.grid_x <= INT32_MAX) << shape.grid_x;
    EXPECT_LE(shape.cluster_blocks, gpu.cluster_blocks);
    EXPECT_EQ(shape.grid_x % shape.cluster_blocks, 0);
    EXPECT_TRUE(shape.grid_y >= 1 && shape.grid_y <= 65535) << shape.grid_y;
    EXPECT_TRUE(shape.grid_z >= 1 && shape.grid_z <= 65535) << shape.grid_z;
    EXPECT_TRUE(shape.threads >= 32 && shape.threads % 32 == 0) << shape.threads;
    EXPECT_LE(shape.threads, std::min(kernel.warps * 32, 1024));
    // Only the tensor kernels opt in to more than 48 KiB.
    EXPECT_LE(shape.shared_bytes + kernel.static_shared_bytes(),
              kernel.uses_tensor_cores() ? gpu.shared_bytes : 48 << 10);
    if (kernel.family == gs::cuda::KernelFamily::kGeneral) {
      EXPECT_LE(2 * shape.shared_bytes, gpu.shared_bytes) << "a multiprocessor holds only one";
    }
  }

  void check_plan(const Job& job, const gs::Recipe& recipe) {
    const auto stages = launches_of(recipe);
    for (const gs::cuda::LaunchedStage& stage : stages) {
      for (const Launch& launch : stage.launch->launches()) check(launch);
    }
    if (job.suits_tensor_cores()) {
      EXPECT_EQ(stages.back().launch->path(), GPUSCALE_PATH_TENSOR);
    }
  }

  static std::vector<gs::cuda::LaunchedStage> launches_of(const gs::Recipe& recipe) {
    return plan_launches(gs::make_plan(recipe), GetParam().properties, gs::PathChoice::kAuto);
  }

  void check_batch(const gs::Recipe& recipe, size_t pictures) {
    const gs::Plan plan = gs::make_plan(specimen_of(recipe));
    if (plan.intermediate || plan.looks_at_frames()) return;
    const gs::cuda::BatchSpecimen specimen = gs::cuda::make_batch_specimen(plan);
    const auto batch = std::make_unique<gs::cuda::BatchLaunch>(GetParam().properties, pictures);
    for (size_t count = 0; count < pictures && !batch->is_full(); ++count)
      batch->add(specimen, nullptr, recipe, {}, {});
    for (const auto& step : batch->steps()) check(step.launch);
  }

  void check_like_pillow(const Resize& resize) {
    const gs::Recipe recipe = recipe_of(resize.job("rgba").with("match=pillow"));
    for (const auto& stage : launches_of(recipe)) check(stage.launch->launches().at(0));
    const auto batch = std::make_unique<gs::cuda::PillowBatchLaunch>(GetParam().properties);
    while (!batch->is_full())
      batch->add(gs::cuda::pillow_picture(make_pillow_resize(recipe), {}, {}));
    for (const Launch& launch : batch->launches()) check(launch);
  }

  std::set<std::string> reached_;
};

TEST_P(EachGpu, EveryLaunchFitsAndEveryKernelIsReached) {
  size_t turn = 0;
  for (const Job& job : seeded_jobs()) {
    SCOPED_TRACE(job);
    const gs::Recipe recipe = recipe_of(job);
    check_plan(job, recipe);
    check_batch(recipe, turn++ % 8 == 0 ? 128 : 1);
    if (HasFailure()) return;
  }
  for (const Resize& resize :
       {Resize{1, 1, 1, 1}, {65535, 65535, 65534, 65535}, {65535, 1, 1, 65535}})
    check_like_pillow(resize);
  gs::Blend largest;
  largest.x.cells = largest.y.cells = {0, GPUSCALE_MAX_SIDE};
  check(gs::cuda::blend_launch(largest));
  const bool has_room_for_tables = gs::cuda::has_room_for_line_copies(GetParam().properties);
  for (const gs::cuda::KernelVariant& kernel : kKernels) {
    const bool has_large_tables = kernel.pixels.colour == gs::cuda::ColourWork::kPqToSdrCodes;
    EXPECT_EQ(reached_.contains(kernel.name), has_room_for_tables || !has_large_tables)
        << kernel.name;
  }
}

INSTANTIATE_TEST_SUITE_P(, EachGpu, testing::ValuesIn(kGpus), testing::PrintToStringParamName());

}  // namespace
}  // namespace gpuscale::test
