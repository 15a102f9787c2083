#include "benchmarks.hpp"
#include "contenders.hpp"
#include "report.hpp"

namespace gpuscale::bench {
namespace {

constexpr Rounds kShortRounds{5, 2 * kBuffers};

struct Timing {
  std::string label;
  double ours;
  double copy;

  double ratio() const { return ours / copy; }
};

Timing time_job(const Device& device, const Job& job, bool explain) {
  const Rig rig(job);
  const Plan plan = job.plan_on(device);
  if (explain) std::cerr << plan.text();
  return {job.label(), rig.microseconds_per_frame(our_contender(rig, plan), kShortRounds),
          rig.microseconds_per_frame(copy_contender(rig, CopyLaunch::kPlain), kShortRounds)};
}

}  // namespace

void time_sweep(const std::vector<Job>& jobs, bool lists_all, const GpuSettings& settings) {
  const Device device(Options{{"backend", "cuda"}});
  std::vector<Timing> timings;
  const auto count = static_cast<int>(jobs.size());
  timings.reserve(count);
  for (const Job& job : jobs) timings.push_back(time_job(device, job, settings.explain));
  std::ranges::sort(timings, {}, &Timing::ratio);

  print_heading(std::string(list_gpus().front().name) + ", microseconds a frame",
                {"Rank", "Job", "gpuscale", "Copy", "gpuscale / copy"});
  for (int rank = 1; rank <= count; ++rank) {
    const bool is_landmark =
        rank == 1 || rank == count / 2 + 1 || rank == count * 9 / 10 || rank > count - 3;
    if (!lists_all && !is_landmark) continue;
    const Timing& timing = timings[rank - 1];
    print_row({std::to_string(rank), timing.label, figure(timing.ours), figure(timing.copy),
               figure(timing.ratio(), 2)});
  }
}

}  // namespace gpuscale::bench
