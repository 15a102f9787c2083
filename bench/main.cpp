#include <CLI/CLI.hpp>
#include <iostream>

#include "benchmarks.hpp"
#include "sweep_jobs.hpp"

namespace {

using namespace gpuscale::bench;

int run(int argc, char** argv) {
  CLI::App app("Times gpuscale beside its peers. A job is FORMAT:WxH:FORMAT:WxH[:option=value]...");
  app.require_subcommand(1);
  std::vector<std::string> spellings;
  const auto jobs_or = [&](std::vector<Job> jobs) {
    if (!spellings.empty()) jobs.clear();
    std::ranges::transform(spellings, std::back_inserter(jobs), parse_job);
    return jobs;
  };
  int frames = 100'000;

  app.add_subcommand("cpu", "The CPU back end beside zimg")
      ->callback([&] { time_on_cpu(jobs_or(standard_jobs("yuv420p"))); })
      ->add_option("jobs", spellings);
  app.add_subcommand("cpu-colour", "The same for linear light and conversions of colour")
      ->callback([&] { time_on_cpu(cpu_colour_jobs()); });
  app.add_subcommand("planning", "The time to make a plan")
      ->callback([&] { time_planning(jobs_or(planning_jobs())); })
      ->add_option("jobs", spellings);
  app.add_subcommand("growth", "Time and memory as pictures get larger")
      ->callback([&] { measure_growth(jobs_or(growth_jobs())); })
      ->add_option("jobs", spellings);
  app.add_subcommand("cpu-memory", "Memory in use over a long run on the CPU")
      ->callback([&] { watch_memory_on_cpu(frames); })
      ->add_option("frames", frames)
      ->check(CLI::PositiveNumber);

#ifdef GPUSCALE_BENCH_QUALITY
  std::string picture_path;
  app.add_subcommand("quality", "The error of gpuscale and its peers against the exact result")
      ->callback([&] { judge_quality(picture_path); })
      ->add_option("--picture", picture_path, "Write a PNG of a zone plate shrunk by each");
#endif

#ifdef GPUSCALE_BENCH_GPU
  GpuSettings settings;
  CLI::App* gpu = app.add_subcommand("gpu", "The GPU beside scale_cuda, NPP and a copy");
  gpu->callback([&] { time_on_gpu(jobs_or(standard_jobs("nv12")), settings); })
      ->add_option("jobs", spellings);
  CLI::App* colour = app.add_subcommand("gpu-colour", "The same for colour conversions and HDR");
  colour->callback([&] { time_on_gpu(colour_jobs(), settings); });
  CLI::App* corners = app.add_subcommand("gpu-corners", "The same for the dearest options");
  corners->callback([&] { time_on_gpu(corner_jobs(), settings); });
  for (CLI::App* command : {gpu, colour, corners}) {
    command->add_flag("!--no-peers", settings.peers, "Time only gpuscale and the copy");
    command->add_flag("--explain", settings.explain, "Print each plan to standard error");
    command->add_option("--chart", settings.chart_path, "Draw the table in an SVG file too");
  }
  app.add_subcommand("gpu-filters", "cuda_scale beside scale_cuda, at round and awkward sizes")
      ->callback([&] { time_filters(filter_jobs()); });
  app.add_subcommand("gpu-ladder", "Several outputs from one source, beside a copy of them all")
      ->callback([&] { time_ladder(jobs_or(ladder_jobs())); })
      ->add_option("jobs", spellings);
  app.add_subcommand("gpu-batch", "Many small pictures in one call")
      ->callback([&] { time_batches(settings); })
      ->add_flag("--explain", settings.explain, "Print a plan to standard error");
  app.add_subcommand("gpu-transfers", "Host frames to the GPU and back, beside the bus and memcpy")
      ->callback(time_transfers);
  int sweep_count = 200;
  bool lists_all = false;
  bool is_wide = false;
  CLI::App* sweep = app.add_subcommand("gpu-sweep", "Seeded jobs of all kinds beside a copy");
  sweep->callback([&] {
    time_sweep(sweep_jobs(is_wide ? Sweep::kEverything : Sweep::kResizes, sweep_count), lists_all,
               settings);
  });
  sweep->add_flag("--wide", is_wide, "Also draw options, conversions and ratios to 1/32");
  sweep->add_option("count", sweep_count)->check(CLI::PositiveNumber);
  sweep->add_flag("--all", lists_all, "List every job");
  sweep->add_flag("--explain", settings.explain, "Print each plan to standard error");
  app.add_subcommand("gpu-memory", "Memory in use over a long run through libavfilter")
      ->callback([&] { watch_memory_on_gpu(frames); })
      ->add_option("frames", frames)
      ->check(CLI::PositiveNumber);

  std::vector<std::string> files;
  std::vector<int> batches{1, 128};
  CLI::App* jpeg = app.add_subcommand("jpeg", "JPEG decoding on the GPU beside nvJPEG");
  jpeg->callback([&] { time_jpeg(files, batches, settings.peers); });
  jpeg->add_option("files", files)->required();
  jpeg->add_option("--batches", batches)
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::PositiveNumber);
  jpeg->add_flag("!--no-peers", settings.peers, "Time only gpuscale");
  app.add_subcommand("jpeg-encode", "JPEG encoding on the GPU beside nvJPEG")
      ->callback([&] { time_jpeg_encoding(files); })
      ->add_option("files", files)
      ->required();
  app.add_subcommand("jpeg-progressive", "Decoding progressive JPEGs beside libjpeg-turbo")
      ->callback([&] { time_progressive_decoding(files); })
      ->add_option("files", files)
      ->required();
  app.add_subcommand("loader", "JPEGs to a tensor of random crops, beside decoding alone")
      ->callback([&] { time_loader(files); })
      ->add_option("files", files)
      ->required();
  app.add_subcommand("jpeg-memory", "Memory in use over 20,000 decodes, good and broken")
      ->callback([&] { watch_jpeg_memory(files[0], 20'000); })
      ->add_option("file", files)
      ->required()
      ->expected(1);
#endif

  CLI11_PARSE(app, argc, argv);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "gpuscale_bench: " << error.what() << '\n';
    return 1;
  }
}
