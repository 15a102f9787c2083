#include "jpeg/host_run.hpp"

#include <memory>
#include <utility>

#include "jpeg/steps/steps.hpp"
#include "jpeg/sub_batch.hpp"

namespace gs::jpeg {
namespace {

struct HostThreadBlock {
  bool backwards;

  uint32_t turn(uint32_t index, uint32_t count) const {
    return backwards ? count - 1 - index : index;
  }

  template <class Function>
  void each(Function function) const {
    for (uint32_t index = 0; index < kThreadBlockSize; ++index)
      function(turn(index, kThreadBlockSize));
  }

  template <class Value>
  Value sum_before(Value (&values)[kThreadBlockSize]) const {
    Value total{};
    for (Value& value : values) total = total + std::exchange(value, total);
    return total;
  }
};

template <class Step>
void run_step(const StepLaunch& launch, HostThreadBlock thread_block) {
  const auto* works = static_cast<const typename Step::Work*>(launch.params.works);
  const auto shared = std::make_unique<typename Step::Shared>();
  for (uint32_t index = 0; index < launch.thread_blocks; ++index) {
    const Task task = launch.params.tasks[thread_block.turn(index, launch.thread_blocks)];
    Step::run(thread_block, *shared, works[task.work], task.rank);
  }
}

std::vector<Route> run_sub_batch(std::span<const Route> routes, const HostRun& how) {
  constexpr uint8_t kNoise = 0xA5;
  std::vector<std::vector<uint8_t>> buffers;
  SubBatch sub_batch(routes, how.piece_shift, how.lenient, [&](Zone zone, size_t bytes) {
    uint8_t* memory = buffers.emplace_back(bytes, zone == Zone::kZeroed ? 0 : kNoise).data();
    return Buffer{memory, memory};
  });
  for (size_t share = 0; share < sub_batch.shares(); ++share) sub_batch.fill(share);
  sub_batch.fill_tasks();

  auto launch = sub_batch.launches().begin();
  bool backwards = how.backwards;
#define GS_RUN_STEP(Step) \
  run_step<Step>(*launch++, {std::exchange(backwards, backwards != how.alternating)});
  GS_FOR_EACH_JPEG_STEP(GS_RUN_STEP)
#undef GS_RUN_STEP

  for (size_t picture = 0; picture < sub_batch.size(); ++picture) sub_batch.collect(picture);
  return sub_batch.take_retries();
}

}  // namespace

void run_on_host(std::span<Job> jobs, const HostRun& how) {
  std::vector<Route> routes;
  for (Job& job : jobs) {
    if (!job.has_failed()) routes.push_back(choose_route(job));
  }
  while (!routes.empty()) routes = run_sub_batch(routes, how);
}

}  // namespace gs::jpeg
