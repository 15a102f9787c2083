// What the host passes to the tensor-core kernels.
#pragma once

#include "cuda/kernels/destination.hpp"

namespace gs::cuda {

constexpr int kMaxTensorThreads = 4 * kWarpSize;

// The side of a matrix operand: a group is this many outputs, and a step this many source samples.
// Along a row, a step starts at a multiple of kQuad.
constexpr int kGroup = 16;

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
  PlaneView source;
  PlaneShape shape;
  Band x;
  Band y;
  bool copies = false;  // each output is the source sample at its own place in the group
  int shared_offset = 0;
  int shared_pitch = 0;

  // The block's threads cover this many chunks of this many rows at a time.
  int chunks_across = 0;
  int rows_at_once = 0;
  int across_inverse = 0;  // 2^16 / chunks_across, rounded up
};

// A block's warps lie side by side, and each walks down this many groups of rows.
struct BlockShape {
  int warps = 0;
  int row_groups = 0;
};

// Planes lie one below the other in the grid.
struct GridPlace {
  int first_block_row = 0;
  int blocks_across = 0;
};

// A frame takes one launch or two, and the two do not depend on each other.
enum class Turn : int { kOnly, kFirst, kSecond };

// One plane of one or two channels, scaled to a plane of as many.
struct PlaneJob {
  Window window;
  Destination destination;
  float gain = 0;
  float bias = 0;
  GridPlace place;
};

struct PlanesParams {
  Turn turn = Turn::kOnly;
  int row_groups = 0;
  int job_count = 0;
  PlaneJob jobs[kMaxPlanes];
};

// The pixel kernel takes one read of any width, or a single channel and then up to two more.
constexpr int kMaxPixelReads = 3;

struct PixelsParams {
  Turn turn = Turn::kOnly;
  int row_groups = 0;
  int read_count = 0;
  Window windows[kMaxPixelReads];
  int channels = 0;  // of all the reads, in their order
  float mix[kMaxChannels][kLanes] = {};
  float bias[kLanes] = {};
  bool mixes_last_lane = false;  // otherwise it is its bias alone
  Light light;
  Recode recodes[kLanes];
  Destination destination;
};

}  // namespace gs::cuda
