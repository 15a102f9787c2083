#include "cuda/device_plan.hpp"

#include <algorithm>
#include <utility>

#include "cuda/grouped_launch.hpp"
#include "cuda/measure/params.hpp"
#include "cuda/runtime/capture.hpp"
#include "image/packed_frame.hpp"

namespace gs::cuda {

DevicePlan::DevicePlan(std::shared_ptr<DeviceState> device, const Plan& plan, PathChoice choice)
    : device_(std::move(device)),
      source_(plan.recipe.source),
      output_(plan.recipe.output),
      stages_(plan_launches(plan, device_->gpu.properties(), choice)) {
  const ContextScope scope(context());
  const RelaxedCaptureScope relaxed;
  if (keeps_a_picture() || plan.looks_at_frames()) allocate_scratch(plan);
  upload_tables();  // last, so that a run that waits for them waits for the scratch too
}

void DevicePlan::allocate_scratch(const Plan& plan) {
  CUstream stream = device_->uploader.stream();
  scratch_ = std::make_unique<Scratch>();
  scratch_->is_free = make_event(context());
  if (plan.looks_at_frames()) {
    constexpr size_t kBytes = (1 + Scratch::kMostStreams) * sizeof(Measurement);
    scratch_->measurements = device_->pool.take(kBytes);
    scratch_->streams.reserve(Scratch::kMostStreams);
    clear_on_device(address_of(scratch_->measurements), kBytes, stream);
  }
  if (!plan.intermediate || !keeps_a_picture()) return;
  const size_t bytes = packed_bytes(*plan.intermediate);
  scratch_->picture_memory = device_->pool.take_for_picture(bytes, stream);
  scratch_->picture = packed_frame(*plan.intermediate, scratch_->picture_memory.get());
  // A row's last load includes padding, which no kernel writes.
  clear_on_device(address_of(scratch_->picture_memory), bytes, stream);
}

size_t DevicePlan::Scratch::measurement_of(CUstream stream) {
  if (picture_memory || is_capturing(stream)) return 0;
  unsigned long long id = 0;
  check(driver().cuStreamGetId(stream, &id), "query a stream");
  const auto index = static_cast<size_t>(std::ranges::find(streams, id) - streams.begin());
  if (index == kMostStreams) return 0;
  if (index == streams.size()) streams.push_back(id);
  return index + 1;
}

void DevicePlan::upload_tables() {
  size_t bytes = 0;
  for (const LaunchedStage& stage : stages_) bytes += stage.launch->table_bytes();
  tables_ = std::make_unique<DeviceTables>(
      device_->pool, device_->uploader, bytes, [this](std::byte* staging, CUdeviceptr on_device) {
        size_t offset = 0;
        for (const LaunchedStage& stage : stages_) {
          const size_t own_bytes = stage.launch->table_bytes();
          stage.launch->place_tables(staging + offset, on_device + offset);
          offset += own_bytes;
        }
      });
}

const GroupedForm* DevicePlan::grouped_form() const {
  return stages_.size() == 1 ? stages_[0].launch->grouped_form() : nullptr;
}

void DevicePlan::run(const Frame& source, const Frame& output, const RunValues& values,
                     CUstream stream) const {
  const ContextScope scope(context());
  if (source.on_device && output.on_device) {
    enqueue(source, output, values, stream);
  } else {
    run_staged(source, output, values, stream);
  }
}

void DevicePlan::run_all(std::span<const Run> runs, CUstream stream) const {
  run_grouped(device_->gpu, runs, stream);
}

void DevicePlan::enqueue(const Frame& source, const Frame& output, const RunValues& values,
                         CUstream stream, bool starts_at_once) const {
  const auto enqueue_stages = [&](const Surfaces& surfaces, Measurement* measurement) {
    for (const LaunchedStage& stage : stages_) {
      StageArguments arguments{.source = surfaces[stage.from],
                               .output = surfaces[stage.to],
                               .measurement = measurement,
                               .starts_at_once = starts_at_once || stage.starts_at_once};
      std::optional<ColourOps> ops;
      if (stage.colour) {
        arguments.colour = &ops.emplace(stage.colour->operations(values));
        if (measurement != nullptr) ops->frame = &measurement->frame;
      }
      if (values.dolby_vision != nullptr) arguments.reshaping = &values.dolby_vision->reshaping;
      stage.launch->enqueue(device_->gpu, arguments, stream);
    }
  };
  tables_->queue_wait(stream);
  if (!scratch_) return enqueue_stages({source, {}, output}, nullptr);

  const std::lock_guard lock(scratch_->mutex);
  const size_t own = scratch_->measurement_of(stream);
  if (own == 0) queue_behind_external(scratch_->is_free, stream);
  enqueue_stages({source, scratch_->picture, output},
                 reinterpret_cast<Measurement*>(scratch_->measurements.get()) + own);
  if (own == 0) record_external(scratch_->is_free, stream);
}

void DevicePlan::run_staged(const Frame& source, const Frame& output, const RunValues& values,
                            CUstream stream) const {
  if (is_capturing(stream))
    throw unsupported("a run with a host frame waits, so it cannot be captured in a CUDA graph");
  auto staging = device_->staging.take();
  const Frame from =
      source.on_device ? source : staging->source.prepare(context(), source_, source, stream);
  const Frame to =
      output.on_device ? output : staging->output.prepare(context(), output_, output, stream);
  try {
    if (!source.on_device) staging->source.upload(stream);
    enqueue(from, to, values, stream);
    if (output.on_device) {
      staging->source.wait(stream);
    } else {
      staging->output.download(stream);
    }
  } catch (...) {
    release_in(context(), driver().cuCtxSynchronize);  // a queued copy may use a host frame
    throw;
  }
  device_->staging.put_back(std::move(staging));
}

}  // namespace gs::cuda
