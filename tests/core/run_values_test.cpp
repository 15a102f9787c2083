// Values that change by the frame need no new plan.
#include <cmath>

#include "core/harness/devices.hpp"
#include "core/harness/paths.hpp"
#include "core/harness/refusal.hpp"
#include "support/patterns.hpp"

namespace gpuscale::test {
namespace {

gpuscale_run_values peak_of(float nits) { return {sizeof(gpuscale_run_values), nits, nullptr}; }

Job to_sdr(const std::string& from, const std::string& to) {
  return Resize{64, 40, 40, 26}.convert(from + " peak=2000",
                                        to + " transfer=bt1886 primaries=bt709");
}

TEST_P(EveryPath, ARunsPeakStandsInForTheSources) {
  for (const Job& job :
       {to_sdr("p010 transfer=pq", "nv12 matrix=bt709"),
        to_sdr("p010 transfer=pq", "rgb24").with("tonemap=hable"),
        to_sdr("p010 transfer=pq", "rgb48").with("linear=1"),
        to_sdr("p010 transfer=pq", "rgb24").with("peak=600"), to_sdr("p010 transfer=hlg", "rgb24"),
        to_sdr("gbrpf32 transfer=linear", "rgb24")}) {
    with_plan(job, [&](const Plan& plan) {
      const FrameBuffer output(job.output, memory());
      for (const float nits : {4000.F, 80.F, 0.F, 400.F}) {
        Job scene = job;
        if (nits != 0) scene.source.tags.peak_nits = nits;
        const Picture picture = noise(scene.source);
        const FrameBuffer source(picture, memory());
        plan.run_with(source.frame(), output.frame(), peak_of(nits));
        EXPECT_TRUE(is_right(output.read(), scene, picture)) << nits;
      }
    });
  }
}

TEST_P(EveryBackend, AConversionFollowsThePeakOfEachScene) {
  Job job = to_sdr("p010 transfer=pq", "nv12 matrix=bt709");
  for (const float nits : {4000.F, 0.F, 80.F, 400.F}) {
    job.source.tags.peak_nits = nits;
    const Picture picture = noise(job.source);
    const FrameBuffer source(picture, memory());
    const FrameBuffer output(job.output, memory());
    device().convert(job.source.image(), source.frame(), job.output.image(), output.frame(),
                     job.options());
    EXPECT_TRUE(is_right(output.read(), job, picture)) << nits;
  }
}

TEST(RunValues, APeakThatIsNoneIsRefused) {
  const Job job = to_sdr("p010 transfer=pq", "rgb24");
  const Plan plan = job.plan_on(shared_cpu());
  const FrameBuffer source(job.source, GPUSCALE_MEMORY_HOST);
  const FrameBuffer output(job.output, GPUSCALE_MEMORY_HOST);
  for (const float nits : {-1.F, NAN}) {
    const auto run = [&] { plan.run_with(source.frame(), output.frame(), peak_of(nits)); };
    EXPECT_TRUE(throws(GPUSCALE_ERROR_INVALID_ARGUMENT, run, "peak_nits"));
  }
}

}  // namespace
}  // namespace gpuscale::test
