#include "jpeg/host_run.hpp"

#include <memory>
#include <utility>

#include "jpeg/encode/steps/steps.hpp"
#include "jpeg/encode/sub_batch.hpp"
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

Allocate allocator_for(std::vector<std::vector<uint8_t>>& buffers) {
  return [&buffers](Zone zone, size_t bytes) {
    constexpr uint8_t kNoise = 0xA5;
    uint8_t* memory = buffers.emplace_back(bytes, zone == Zone::kZeroed ? 0 : kNoise).data();
    return Buffer{memory, memory};
  };
}

std::vector<Route> run_sub_batch(std::span<const Route> routes, const HostRun& how) {
  std::vector<std::vector<uint8_t>> buffers;
  SubBatch sub_batch(routes, how.piece_shift, how.lenient, allocator_for(buffers));
  for (size_t share = 0; share < sub_batch.shares(); ++share) sub_batch.fill(share);
  sub_batch.fill_tasks();

  auto launch = sub_batch.launches().begin();
  bool backwards = how.backwards;
#define GS_RUN_STEP(Step) \
  run_step<Step>(*launch++, {std::exchange(backwards, backwards != how.alternating)});
  GS_FOR_EACH_JPEG_STEP(GS_RUN_STEP)

  for (size_t picture = 0; picture < sub_batch.size(); ++picture) sub_batch.collect(picture);
  return sub_batch.take_retries();
}

std::vector<encode::Job*> run_sub_batch(std::span<encode::Job* const> jobs, const HostRun& how) {
  std::vector<std::vector<uint8_t>> buffers;
  encode::SubBatch sub_batch(jobs, allocator_for(buffers));
  for (size_t picture = 0; picture < sub_batch.size(); ++picture) sub_batch.fill(picture);
  sub_batch.fill_tasks();

  using namespace encode;
  auto launch = sub_batch.launches().begin();
  bool backwards = how.backwards;
  GS_FOR_EACH_JPEG_ENCODE_STEP(GS_RUN_STEP)
#undef GS_RUN_STEP

  for (size_t picture = 0; picture < sub_batch.size(); ++picture) sub_batch.collect(picture);
  for (const auto& [from, to] : sub_batch.deliveries()) std::ranges::copy(from, to);
  return sub_batch.retries();
}

}  // namespace

void run_on_host(std::span<Job> jobs, const HostRun& how) {
  std::vector<Route> routes;
  for (Job& job : jobs) {
    if (!job.has_failed()) routes.push_back(choose_route(job));
  }
  while (!routes.empty()) routes = run_sub_batch(routes, how);
}

void run_on_host(std::span<encode::Job> jobs, const HostRun& how) {
  std::vector<encode::Job*> waiting;
  for (encode::Job& job : jobs) waiting.push_back(&job);
  while (!waiting.empty()) waiting = run_sub_batch(waiting, how);
}

}  // namespace gs::jpeg
