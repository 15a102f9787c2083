#pragma once

#include <array>
#include <memory>

#include "cuda/launch/stage_launch.hpp"
#include "cuda/pillow/params.hpp"

namespace gs::cuda {

std::unique_ptr<StageLaunch> plan_pillow_launch(const PillowStage& stage, const GpuProperties& gpu);

// With no tables, and nothing between its passes yet.
PillowPicture pillow_picture(const PillowResize& resize, const Frame& source, const Frame& output);

// Pictures that share three launches and a workspace.
class PillowBatchLaunch {
 public:
  explicit PillowBatchLaunch(const GpuProperties& gpu) : gpu_(gpu) {}

  void add(const PillowPicture& picture);
  bool is_full() const;

  size_t workspace_bytes() const { return bytes_; }
  void place_in(std::byte* workspace);

  // The first takes params(), and the others its `copies`.
  std::array<Launch, 3> launches() const;
  const PillowBatch& params() const { return params_; }

 private:
  GpuProperties gpu_;
  PillowBatch params_;
  unsigned count_ = 0;
  size_t bytes_ = 0;
};

}  // namespace gs::cuda
