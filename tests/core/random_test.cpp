// Seeded mixtures of everything, at any address and pitch.
#include "core/harness/paths.hpp"
#include "core/harness/random_jobs.hpp"

namespace gpuscale::test {
namespace {

TEST_P(EveryPath, RandomJobsAreRight) {
  for (int seed = 1; seed <= 1200; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed);
    const Job job = seed % 4 == 0 ? random_resize(random, 200) : random_mixture(random);
    const Placement from{memory(), random_layout(random)};
    const Placement to{memory(), random_layout(random)};
    expect_right(job, random.one_in(4) ? mild_noise(job.source, seed) : noise(job.source, seed),
                 from, to);
  }
}

}  // namespace
}  // namespace gpuscale::test
