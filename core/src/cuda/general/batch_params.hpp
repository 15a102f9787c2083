// What the host passes to the kernels of a batch whose pictures have no plans.
#pragma once

#include "cuda/general/params.hpp"
#include "plan/fill_stage.hpp"
#include "resample/axis_geometry.hpp"
#include "resample/kernel.hpp"

namespace gs::cuda {

// One pass of one picture, in the workspace. Its tables follow it there.
struct alignas(kChunkBytes) BatchJob {
  GeneralJob general;
  Frame source;
  const ColourOps* colour = nullptr;
  unsigned tiles_across = 0;
};

// A thread block keeps its job in shared memory, ahead of a part that is aligned to 128 bytes.
constexpr int kJobSharedBytes = round_up<int>(sizeof(BatchJob), 128);

struct SpecimenRead {
  AxisGeometry x, y;  // of which the grids and the fields hold for any picture
  int tables_of = 0;  // the pass's first read with the same axes
};

struct SpecimenPass {
  BatchJob job;  // with no sizes or addresses
  Target target;
  int step_x = 1;  // luma samples for each of its pixels
  int step_y = 1;
  SpecimenRead reads[kMaxReads];
};

// All that pictures of one kind have in common, from the plan of their specimen.
struct BatchSpecimen {
  int pass_count = 0;
  SpecimenPass passes[kMaxPasses];
  Kernel kernel;
  bool has_colour = false;
  bool needs_exact_sums = false;
  ColourOps colour;
  FillStage fill;  // of no planes, if there are no bars
};

struct PictureGeometry {
  int source_width = 0;
  int source_height = 0;
  Stretch x, y;
  Placement placement;
};

struct BatchPicture {
  const BatchSpecimen* specimen = nullptr;  // in device memory
  PictureGeometry geometry;
  PlaneView source[kMaxPlanes];
  PlaneView output[kMaxPlanes];
  int tile_quads[kMaxPasses] = {};
  BatchJob* jobs[kMaxPasses] = {};  // null for a pass that it lacks
};

// They travel as a kernel's parameters, which need no memory of ours and can be captured in a
// graph.
constexpr int kMaxBatchPictures = 128;

struct BatchPictures {
  BatchPicture pictures[kMaxBatchPictures];
};
static_assert(sizeof(BatchPictures) <= kMaxParameterBytes);

// The output tiles of all the jobs, in a row.
struct BatchTiles {
  int job_count = 0;
  unsigned first_tiles[kMaxBatchPictures * kMaxPasses] = {};
  const BatchJob* jobs[kMaxBatchPictures * kMaxPasses] = {};

  constexpr int job_with(unsigned tile) const {
    int job = 0;
    for (int stride = kMaxBatchPictures * kMaxPasses / 2; stride > 0; stride /= 2) {
      if (job + stride < job_count && first_tiles[job + stride] <= tile) job += stride;
    }
    return job;
  }
};

}  // namespace gs::cuda
