// Runs batches whose pictures have no plans.
#pragma once

#include <memory>
#include <span>

#include "backend/backend.hpp"
#include "cuda/runtime/device_state.hpp"

namespace gs::cuda {

// Null for a plan with an intermediate picture.
std::unique_ptr<BatchKind> make_batch_kind(std::shared_ptr<DeviceState> device,
                                           const Plan& specimen);

void run_batch(DeviceState& device, std::span<const BatchItem> items, CUstream stream);

}  // namespace gs::cuda
