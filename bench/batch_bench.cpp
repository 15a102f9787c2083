#include <deque>

#include "benchmarks.hpp"
#include "contenders.hpp"
#include "report.hpp"
#include "support/patterns.hpp"

namespace gpuscale::bench {
namespace {

constexpr int kPictures = 256;
constexpr Rounds kRounds{7, 20};

std::vector<BatchMember> make_members() {
  test::Random random(1);
  std::vector<BatchMember> members;
  while (members.size() < kPictures) {
    const int longer = random.between(440, 560);
    const int shorter = random.between(320, 430);
    const auto [width, height] =
        random.one_in(4) ? std::pair{shorter, longer} : std::pair{longer, shorter};
    members.emplace_back(
        Job({"rgb24", std::to_string(width) + "x" + std::to_string(height), "gbrpf32", "224x224"}));
  }
  return members;
}

}  // namespace

void time_batches(const GpuSettings& settings) {
  const Device device(Options{{"backend", "cuda"}});
  const std::vector<BatchMember> members = make_members();
  std::deque<Plan> plans;
  std::deque<gpuscale_frame> frames;
  std::vector<gpuscale_run_job> jobs;
  std::deque<gpuscale_image> images;
  std::vector<gpuscale_convert_job> conversions;
  size_t bytes = 0;
  for (const auto& [job, source, output] : members) {
    jobs.push_back(make_run_job(plans.emplace_back(job.plan_on(device)),
                                frames.emplace_back(source[0]), frames.emplace_back(output[0])));
    conversions.push_back(
        make_convert_job(images.emplace_back(job.source.image()), *jobs.back().source,
                         images.emplace_back(job.output.image()), *jobs.back().output));
    bytes += source.visible_bytes() + output.visible_bytes();
  }
  if (settings.explain) std::cerr << plans[0].text();

  const test::cuda::Stream stream = test::cuda::make_stream();
  const auto time = [&](const Contender& contender) {
    return contender ? std::optional(microseconds_per_call(contender, stream.get(), kRounds))
                     : std::nullopt;
  };
  const auto ours =
      time([&](int /*buffer*/) { device.convert_batch(conversions, {}, stream.get()); });
  const auto planned = time([&](int /*buffer*/) { run_batch(jobs, stream.get()); });
  const auto npp = time(npp_batch_contender(members, stream.get()));
  const auto copy = time(copy_contender(bytes, stream.get(), CopyLaunch::kPlain));
  print_heading(std::string(list_gpus().front().name) + ", microseconds for " +
                    std::to_string(kPictures) + " pictures",
                {"`convert_batch`", "`run_batch`, with its plans made", "NPP's batch", "Copy"});
  print_row({figure(ours), figure(planned), figure(npp), figure(copy)});
}

}  // namespace gpuscale::bench
