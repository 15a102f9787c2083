// What the host passes to the tensor-core kernels.
#pragma once

#include "base/span.hpp"
#include "plan/pass.hpp"

namespace gs::cuda {

constexpr int kWarpSize = 32;
constexpr int kTensorWarps = 4;
constexpr int kTensorThreads = kTensorWarps * kWarpSize;

// The side of a matrix operand: a group is this many outputs, and a step this many source samples.
constexpr int kGroup = 16;

// A thread reads and writes this many neighbouring pixels, so a step along a row starts at a
// multiple of it.
constexpr int kQuad = 4;

// Source bytes come into shared memory in pieces of this size.
constexpr int kChunkBytes = 16;

// The plane kernel has a variant for each count of steps up to this, with the weights in registers.
constexpr int kMaxResidentSteps = 4;

// A warp of the plane kernel makes this many samples of each row: a whole sector even at 8 bits.
constexpr int kStripSamples = 2 * kGroup;

// One thread's share of a 16x16 matrix of fp16 weights.
struct alignas(16) Fragment {
  uint32_t pairs[4];
};

struct alignas(8) Group {
  int start = 0;     // of its first step, counted from its block's window
  int fragment = 0;  // its first in Band::fragments
};

// An Axis as a banded matrix, cut into blocks of groups.
struct Band {
  const Span* windows = nullptr;        // [block]: the source samples that it needs
  const Group* groups = nullptr;        // [block][group]
  const Fragment* fragments = nullptr;  // [step][part][thread], shared by equal groups
  int steps = 0;
  int parts = 1;  // 2: each weight comes with what rounding it to fp16 lost
};

// How one source plane reaches one block.
struct Window {
  Band x;
  Band y;
  int shared_offset = 0;
  int shared_pitch = 0;
};

// Warps that do not fit side by side take turns at the row groups.
struct BlockShape {
  int warps_across_log2 = 0;
  int row_groups = 0;
};

// Planes and passes lie one below the other in the grid.
struct GridPlace {
  int first_block_row = 0;
  int blocks_across = 0;
};

// One plane of one or two channels, scaled to a plane of the same layout.
struct PlaneJob {
  PlaneView source;
  PlaneView output;
  PlaneShape source_shape;
  PlaneShape output_shape;
  float gain = 0;
  float bias = 0;
  Window window;
  GridPlace place;
};

struct PlanesParams {
  BlockShape block;
  int job_count = 0;
  PlaneJob jobs[kMaxPlanes];
};

struct PassJob {
  Pass pass;
  Window windows[kMaxReads];
  GridPlace place;
};

struct PixelsParams {
  Frame source;
  Frame output;
  BlockShape block;
  int job_count = 0;
  PassJob jobs[kMaxPasses];
};

}  // namespace gs::cuda
