// Plans the launches of a batch whose pictures have no plans. Nothing here calls the driver.
#pragma once

#include <vector>

#include "cuda/general/batch_params.hpp"
#include "cuda/launch/launch.hpp"
#include "plan/plan.hpp"

namespace gs::cuda {

// From the plan of a specimen, which has no intermediate picture. The dither and the colour
// operations are left to whoever uploads their tables.
BatchSpecimen make_batch_specimen(const Plan& plan);

// The pictures that share one set of launches.
class BatchLaunch {
 public:
  // `picture_count` is about how many there will be.
  BatchLaunch(const GpuProperties& gpu, size_t picture_count);

  // `on_device` is where the kernels find the specimen.
  void add(const BatchSpecimen& specimen, const BatchSpecimen* on_device, const Recipe& recipe,
           const Frame& source, const Frame& output);

  bool is_full() const;
  size_t workspace_bytes() const { return workspace_bytes_; }

  // Once all the pictures are there.
  void place_in(std::byte* workspace);

  struct Step {
    Launch launch;
    const void* params;
  };

  // In order. They refer to this object.
  std::vector<Step> steps() const;

 private:
  void add_pass(const BatchSpecimen& specimen, int pass_index, BatchPicture& picture);

  double thread_blocks_each_;  // of those that the GPU runs at once, for each picture
  int most_shared_bytes_;
  unsigned picture_count_ = 0;
  BatchPictures pictures_;
  BatchTiles tiles_;
  size_t job_offsets_[kMaxBatchPictures][kMaxPasses] = {};
  size_t workspace_bytes_ = 0;
  unsigned most_passes_ = 0;
  bool has_colour_ = false;
  unsigned tile_count_ = 0;
  unsigned shared_bytes_ = 0;
  int most_filled_planes_ = 0;
  int tallest_filled_ = 0;
};

}  // namespace gs::cuda
