// The kernel that makes a batch's weights, run on the host, beside the weights of a plan.
#include "cuda/general/batch_weights.hpp"

#include <gtest/gtest.h>

#include <map>

#include "core/harness/random_jobs.hpp"
#include "cuda/general/batch_launch.hpp"
#include "planning/planner.hpp"

namespace gpuscale::test {
namespace {

namespace kernels = gs::cuda;

// One picture's jobs and tables, as general_batch_weights leaves them.
class Workspace {
 public:
  Workspace(const gs::Plan& specimen, const gs::Recipe& recipe, size_t pictures)
      : specimen_(kernels::make_batch_specimen(specimen)), launch_(kH100.properties, pictures) {
    launch_.add(specimen_, &specimen_, recipe, {}, {});
    chunks_.resize(launch_.workspace_bytes() / sizeof(Chunk) + kGuardChunks, kGuard);
    launch_.place_in(reinterpret_cast<std::byte*>(chunks_.data()));
    constexpr int kThreads = 6;
    for (int pass = 0; pass < specimen_.pass_count; ++pass) {
      kernels::BatchJob job = specimen_.passes[pass].job;
      adapt_job(picture(), pass, job);
      for (int thread = 0; thread < kThreads; ++thread)
        write_weights(picture(), pass, job.general, thread, kThreads);
      for (int thread = 0; thread < kThreads; ++thread)
        write_tile_samples(job.general, thread, kThreads);
      *picture().jobs[pass] = job;
    }
  }

  const kernels::GeneralJob& job(size_t pass) const { return picture().jobs[pass]->general; }
  int shared_bytes() const {
    return static_cast<int>(launch_.steps()[1].launch.shape.shared_bytes);
  }

  bool has_kept_within() const {
    return std::all_of(chunks_.end() - kGuardChunks, chunks_.end(),
                       [](const Chunk& chunk) { return chunk.words == kGuard.words; });
  }

 private:
  struct alignas(16) Chunk {
    std::array<int, 4> words;
  };
  static constexpr int kGuardChunks = 1024;
  static constexpr Chunk kGuard{{-1, -1, -1, -1}};

  const kernels::BatchPicture& picture() const {
    return static_cast<const kernels::BatchPictures*>(launch_.steps()[0].params)->pictures[0];
  }

  kernels::BatchSpecimen specimen_;
  kernels::BatchLaunch launch_;
  std::vector<Chunk> chunks_;
};

void expect_weights(const kernels::QuadBand& band, const gs::Axis& axis, int source_length) {
  for (int output = 0; output < axis.length(); ++output) {
    const kernels::QuadTaps& taps = band.quads[output / 4];
    ASSERT_GE(taps.sources.first, 0);
    ASSERT_LE(taps.sources.end(), source_length);
    std::map<int, double> differences;
    for (int tap = 0; tap < taps.sources.count; ++tap)
      differences[taps.sources.first + tap] = band.weights[taps.weights + tap].at[output % 4];
    for (int tap = 0; tap < axis.taps; ++tap)
      differences[axis.first[output] + tap] -= axis.weights_of(output)[tap];
    for (const auto& [source, difference] : differences)
      ASSERT_LE(std::abs(difference), 0x1p-20) << "output " << output << ", source " << source;
  }
}

// The host has reserved shared memory from bounds on the weights, which it never sees.
void expect_room(const kernels::GeneralJob& job, const kernels::GeneralRead& read,
                 int shared_bytes) {
  const int tiles = kernels::general_tiles_across(job.destination.width, job.tile_quads);
  for (int tile = 0; tile < tiles; ++tile) {
    const bool carries = read.tile_samples[tile].count > kernels::kSlabSamples;
    const int stacks = carries ? read.read.shape.channels * job.tile_quads : 0;
    ASSERT_LE(job.carries + stacks * kernels::kQuadStackBytes, shared_bytes);
  }
}

TEST(BatchWeights, AreThoseOfAPlanAndKeepToTheirRoom) {
  int checked = 0;
  for (int seed = 1; seed <= 1500 && !HasFailure(); ++seed) {
    Random random(seed);
    const Job job = random_mixture(random, seed % 5 == 0 ? 1500 : 80);
    SCOPED_TRACE(job);
    const gs::Recipe recipe = recipe_of(job);
    const gs::Plan specimen = gs::make_plan(specimen_of(recipe));
    if (specimen.intermediate) continue;
    ++checked;

    const auto workspace = std::make_unique<Workspace>(specimen, recipe, seed % 2 == 0 ? 1 : 128);
    EXPECT_TRUE(workspace->has_kept_within());
    const gs::Plan plan = gs::make_plan(recipe);
    const gs::ResampleStage& stage = plan.last_stage();
    ASSERT_EQ(stage.passes.size(), specimen.last_stage().passes.size());
    for (size_t pass = 0; pass < stage.passes.size(); ++pass) {
      const kernels::GeneralJob& made = workspace->job(pass);
      EXPECT_EQ(made.destination.width, stage.passes[pass].width);
      EXPECT_EQ(made.destination.height, stage.passes[pass].height);
      ASSERT_EQ(made.read_count, stage.passes[pass].read_count);
      for (int index = 0; index < made.read_count; ++index) {
        const gs::Read& read = stage.passes[pass].reads[index];
        expect_weights(made.reads[index].along, stage.axes[read.x_axis], read.shape.width);
        expect_weights(made.reads[index].down, stage.axes[read.y_axis], read.shape.height);
        expect_room(made, made.reads[index], workspace->shared_bytes());
      }
    }
  }
  EXPECT_GT(checked, 1000);
}

}  // namespace
}  // namespace gpuscale::test
