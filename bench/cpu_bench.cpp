#include "benchmarks.hpp"
#include "memory_watch.hpp"
#include "report.hpp"
#include "stopwatch.hpp"
#include "support/frame_buffer.hpp"
#include "support/patterns.hpp"
#include "zimg_graphs.hpp"

namespace gpuscale::bench {
namespace {

constexpr int kRounds = 31;

Plan cpu_plan(const Job& job, int threads) {
  const Device device(Options{{"backend", "cpu"}, {"threads", std::to_string(threads)}});
  return job.plan_on(device);
}

}  // namespace

void time_on_cpu(const std::vector<Job>& jobs) {
  print_heading("CPU, milliseconds a frame",
                {"Job", "gpuscale", "zimg", "Time / zimg's", "gpuscale, 2 threads"});
  for (const Job& job : jobs) {
    const test::Picture picture = test::noise(job.source);
    const test::FrameBuffer source(picture, GPUSCALE_MEMORY_HOST);
    const test::FrameBuffer output(job.output, GPUSCALE_MEMORY_HOST);
    const Plan one_thread = cpu_plan(job, 1);
    const Plan two_threads = cpu_plan(job, 2);
    std::vector<test::ZimgScaler> zimg = zimg_graphs(job, picture);

    // In turns, so that a busy moment slows all three alike.
    std::vector<double> ours;
    std::vector<double> theirs;
    std::vector<double> threaded;
    for (int round = 0; round < kRounds; ++round) {
      ours.push_back(milliseconds_of([&] { one_thread.run(source.frame(), output.frame()); }));
      theirs.push_back(
          milliseconds_of([&] { std::ranges::for_each(zimg, &test::ZimgScaler::run); }));
      threaded.push_back(milliseconds_of([&] { two_threads.run(source.frame(), output.frame()); }));
    }
    const auto peer = zimg.empty() ? std::nullopt : std::optional(median(theirs));
    print_row({job.label(), figure(median(ours)), figure(peer),
               figure(ratio(median(ours), peer), 2), figure(median(threaded))});
  }
}

void watch_memory_on_cpu(int frames) {
  const Job job = parse_job("nv12:320x180:nv12:480x270");
  const test::FrameBuffer source(test::noise(job.source), GPUSCALE_MEMORY_HOST);
  const test::FrameBuffer output(job.output, GPUSCALE_MEMORY_HOST);
  const Plan plan = cpu_plan(job, 2);
  watch_memory(
      "CPU, " + job.label(), frames, [&] { plan.run(source.frame(), output.frame()); },
      [] { return std::nullopt; });
}

}  // namespace gpuscale::bench
