#include <chrono>
#include <cmath>

#include "benchmarks.hpp"
#include "chart.hpp"
#include "contenders.hpp"
#include "files.hpp"
#include "memory_watch.hpp"
#include "report.hpp"

namespace gpuscale::bench {
namespace {

std::string size_arguments(const Job& job) {
  std::string text = std::to_string(job.output.width) + ":" + std::to_string(job.output.height);
  if (job.output.format != job.source.format) text += ":format=" + job.output.format->name;
  return text;
}

std::string our_filter(const Job& job) {
  std::string text = "cuda_scale=" + size_arguments(job);
  for (const auto& [name, value] : job.options)
    text.append(":").append(name).append("=").append(value);
  return text;
}

std::string their_filter(const Job& job, const std::string& kernel) {
  return "scale_cuda=" + size_arguments(job) + ":interp_algo=" + kernel;
}

// What the calls cost the host, while the GPU's queue has room.
double host_microseconds(const Rig& rig, const Contender& contender) {
  std::vector<double> rounds;
  while (rounds.size() < 15) {
    test::cuda::wait_for(rig.stream.get());
    const auto start = std::chrono::steady_clock::now();
    for (int buffer = 0; buffer < kBuffers; ++buffer) contender(buffer);
    rounds.push_back(
        std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
            .count() /
        kBuffers);
  }
  test::cuda::wait_for(rig.stream.get());
  return median(rounds);
}

Chart::Group time_job(const Device& device, const Job& job, const GpuSettings& settings) {
  const Rig rig(job);
  const auto time = [&](const Contender& contender) {
    return contender ? std::optional(rig.microseconds_per_frame(contender)) : std::nullopt;
  };
  const Plan plan = job.plan_on(device);
  if (settings.explain) std::cerr << plan.text();

  const auto ours = time(our_contender(rig, plan));
  const auto copy = time(copy_contender(rig, CopyLaunch::kPlain));
  const auto overlapped_copy = time(copy_contender(rig, CopyLaunch::kOverlapped));
  std::optional<double> as_filter;
  std::optional<double> scale_cuda;
  std::optional<double> npp;
  if (settings.peers && job.source.tags.dolby_vision == 0)
    as_filter = time(filter_contender(rig, our_filter(job)));
  if (settings.peers && job.options.empty()) {
    scale_cuda = time(filter_contender(rig, their_filter(job, "lanczos")));
    npp = time(npp_contender(rig));
  }
  print_row({job.label(), figure(ours), figure(as_filter), figure(scale_cuda), figure(npp),
             figure(copy), figure(overlapped_copy), figure(ratio(scale_cuda, as_filter)),
             figure(ratio(ours, copy), 2)});
  return {job.label(), {ours, scale_cuda, npp, copy}};
}

}  // namespace

void time_on_gpu(const std::vector<Job>& jobs, const GpuSettings& settings) {
  const Device device(Options{{"backend", "cuda"}});
  Chart chart{std::string(list_gpus().front().name) + ", microseconds a frame",
              {"gpuscale", "scale_cuda", "NPP", "copy"},
              {}};
  print_heading(chart.title, {"Job", "gpuscale", "`cuda_scale`", "`scale_cuda`", "NPP", "Copy",
                              "Overlapped copy", "`scale_cuda` / `cuda_scale`", "gpuscale / copy"});
  for (const Job& job : jobs) chart.groups.push_back(time_job(device, job, settings));
  if (!settings.chart_path.empty()) write_file(settings.chart_path, to_svg(chart));
}

void time_filters(const std::vector<Job>& jobs) {
  constexpr Rounds kRounds{5, 4 * kBuffers};
  print_heading(std::string(list_gpus().front().name) + ", microseconds a frame",
                {"Job", "`cuda_scale`", "Its host time", "`scale_cuda`", "`scale_cuda`, bilinear",
                 "`scale_cuda` / `cuda_scale`"});
  double log_sum = 0;
  for (const Job& job : jobs) {
    const Rig rig(job);
    const auto time = [&](const Contender& contender) {
      return rig.microseconds_per_frame(contender, kRounds);
    };
    const Contender filter = filter_contender(rig, our_filter(job));
    const double ours = time(filter);
    const double host = host_microseconds(rig, filter);
    const double lanczos = time(filter_contender(rig, their_filter(job, "lanczos")));
    const double bilinear = time(filter_contender(rig, their_filter(job, "bilinear")));
    print_row({job.label(), figure(ours), figure(host), figure(lanczos), figure(bilinear),
               figure(lanczos / ours)});
    log_sum += std::log(lanczos / ours);
  }
  print_row({"geometric mean", "", "", "", "",
             figure(std::exp(log_sum / static_cast<double>(jobs.size())))});
}

void watch_memory_on_gpu(int frames) {
  const Rig rig(parse_job("nv12:1920x1080:nv12:3840x2160"));
  const Contender filter = filter_contender(rig, our_filter(rig.job));
  if (!filter) throw std::runtime_error("cuda_scale did not start");
  int frame = 0;
  watch_memory(
      "`cuda_scale`, " + rig.job.label(), frames, [&] { filter(frame++ % kBuffers); },
      [&] {
        test::cuda::wait_for(rig.stream.get());
        return device_mebibytes();
      });
}

}  // namespace gpuscale::bench
