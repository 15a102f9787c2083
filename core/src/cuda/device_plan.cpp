#include "cuda/device_plan.hpp"

#include "cuda/grouped_launch.hpp"
#include "cuda/plan_launch.hpp"
#include "cuda/runtime/capture.hpp"
#include "image/packed_frame.hpp"

namespace gs::cuda {

DevicePlan::DevicePlan(std::shared_ptr<DeviceState> device, const Plan& plan, PathChoice choice)
    : device_(std::move(device)), source_(plan.recipe.source), output_(plan.recipe.output) {
  for (const Stage& stage : plan.stages) {
    const auto* resample = std::get_if<ResampleStage>(&stage.work);
    stages_.push_back({stage.from, stage.to, plan_launch(stage, device_->gpu.properties(), choice),
                       resample != nullptr ? resample->colour : std::nullopt});
  }
  const ContextScope scope(context());
  const RelaxedCaptureScope relaxed;
  if (plan.intermediate) allocate_intermediate(*plan.intermediate);
  upload_tables();  // last, so that a run that waits for them waits for the picture too
}

void DevicePlan::allocate_intermediate(const Image& image) {
  CUstream stream = device_->uploader.stream();
  intermediate_ = std::make_unique<Intermediate>();
  intermediate_->memory = device_->pool.take_for_picture(packed_bytes(image), stream);
  intermediate_->frame = packed_frame(image, intermediate_->memory.get());
  intermediate_->is_free = make_event(context());
  // A row's last load includes padding, which no kernel writes.
  clear_on_device(address_of(intermediate_->memory), packed_bytes(image), stream);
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
                         CUstream stream) const {
  const auto enqueue_stages = [&](const Surfaces& surfaces) {
    for (const auto& [from, to, launch, colour] : stages_) {
      if (colour && values.peak_nits != 0) {
        const ColourOps ops = colour->operations(values.peak_nits);
        launch->enqueue(device_->gpu, {surfaces[from], surfaces[to], &ops}, stream);
      } else {
        launch->enqueue(device_->gpu, {surfaces[from], surfaces[to]}, stream);
      }
    }
  };
  tables_->queue_wait(stream);
  if (!intermediate_) return enqueue_stages({source, {}, output});

  // Runs on different streams take turns at the one picture, with no wait on the host.
  const std::lock_guard lock(intermediate_->mutex);
  queue_behind_external(intermediate_->is_free, stream);
  enqueue_stages({source, intermediate_->frame, output});
  record_external(intermediate_->is_free, stream);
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
