#include "cuda/device_batch.hpp"

#include <cstring>

#include "cuda/general/batch_launch.hpp"
#include "cuda/launch/stage_launch.hpp"
#include "cuda/pillow/pillow_launch.hpp"
#include "cuda/runtime/capture.hpp"

namespace gs::cuda {
namespace {

// A specimen on the host and on the device.
class DeviceSpecimen final : public BatchKind {
 public:
  DeviceSpecimen(std::shared_ptr<DeviceState> device, const Plan& plan)
      : device_(std::move(device)), specimen_(make_batch_specimen(plan)) {
    Tables tables;
    tables.add(std::span<const BatchSpecimen>(&specimen_, 1));
    const auto dither = tables.add(plan.last_stage().dither);
    for (SpecimenPass& pass : specimen_.passes)
      tables.link(dither, pass.job.general.destination.dither);
    add_colour_ops(plan.last_stage().colour, tables, specimen_.colour);

    const ContextScope scope(device_->gpu.context());
    const RelaxedCaptureScope relaxed;
    tables_ = std::make_unique<DeviceTables>(
        device_->pool, device_->uploader, tables.size(),
        [&](std::byte* staging, CUdeviceptr on_device) {
          tables.move_to(staging, on_device);
          std::memcpy(staging, &specimen_, sizeof specimen_);  // now with the tables' addresses
        });
  }

  void add_to(BatchLaunch& launch, const BatchItem& item, CUstream stream) const {
    tables_->queue_wait(stream);
    launch.add(specimen_, reinterpret_cast<const BatchSpecimen*>(tables_->address()), item.recipe,
               item.source, item.output);
  }

 private:
  std::shared_ptr<DeviceState> device_;  // first, so that it outlives the memory
  BatchSpecimen specimen_;
  std::unique_ptr<DeviceTables> tables_;
};

void run_like_pillow(DeviceState& device, std::span<const BatchItem> items, CUstream stream) {
  while (!items.empty()) {
    const auto batch = std::make_unique<PillowBatchLaunch>(device.gpu.properties());
    for (; !items.empty() && !batch->is_full(); items = items.subspan(1))
      batch->add(
          pillow_picture(make_pillow_resize(items[0].recipe), items[0].source, items[0].output));
    device.workspaces.lend(batch->workspace_bytes(), stream, [&](std::byte* workspace) {
      batch->place_in(workspace);
      const auto [weights, along, across] = batch->launches();
      device.gpu.launch(weights, &batch->params(), stream);
      device.gpu.launch(along, static_cast<const void*>(&batch->params().copies), stream);
      device.gpu.launch(across, static_cast<const void*>(&batch->params().copies), stream);
    });
  }
}

}  // namespace

std::unique_ptr<BatchKind> make_batch_kind(std::shared_ptr<DeviceState> device,
                                           const Plan& specimen) {
  if (specimen.recipe.match != Match::kNone) return std::make_unique<BatchKind>();
  if (specimen.intermediate || specimen.looks_at_frames()) return nullptr;
  return std::make_unique<DeviceSpecimen>(std::move(device), specimen);
}

void run_batch(DeviceState& device, std::span<const BatchItem> items, CUstream stream) {
  const ContextScope scope(device.gpu.context());
  // All of a batch have the same options.
  if (items[0].recipe.match != Match::kNone) return run_like_pillow(device, items, stream);
  while (!items.empty()) {
    const auto launch = std::make_unique<BatchLaunch>(device.gpu.properties(), items.size());
    for (; !items.empty() && !launch->is_full(); items = items.subspan(1))
      static_cast<const DeviceSpecimen&>(*items[0].kind).add_to(*launch, items[0], stream);
    device.workspaces.lend(launch->workspace_bytes(), stream, [&](std::byte* workspace) {
      launch->place_in(workspace);
      for (const auto& step : launch->steps()) device.gpu.launch(step.launch, step.params, stream);
    });
  }
}

}  // namespace gs::cuda
