// Chooses the pixel kernel's variant for a stage, and the shortcuts that its reads may take.
#pragma once

#include <span>

#include "cuda/tensor/tensor_launch.hpp"

namespace gs::cuda {

// The first in the table that can do it. Throws GPUSCALE_ERROR_UNSUPPORTED if none can.
KernelId choose_pixels_kernel(const TensorStage& work, std::span<const TileRead> reads,
                              const GpuProperties& gpu);

Shortcut shortcut_for(const ResampleStage& stage, const TileRead& read);

// For a kernel that makes_luma_and_chroma(): whether the reads are those from 4:2:0 to 4:2:0 of
// half the size.
bool halves_420(const ResampleStage& stage, std::span<const TileRead> reads);

}  // namespace gs::cuda
