// What the host passes to the tensor-core kernels.
#pragma once

#include <cuda.h>

#include "cuda/kernels/destination.hpp"

namespace gs::cuda {

// A block has up to this many warps side by side for each of its passes.
constexpr int kMaxStrips = 4;

// How much is done to make up for fp16, cheapest first. A split value is the sum of two in fp16.
enum class Precision {
  kHalf,
  kSplitDown,     // the weights of the second product are split
  kSplitWeights,  // so are those of the first
  kSplit,         // and so are its results
};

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

// An Axis as a banded matrix.
struct Band {
  const Group* groups = nullptr;        // padded to whole blocks
  const Fragment* fragments = nullptr;  // [step][part][thread], shared by equal groups
  int steps = 0;
  int parts = 1;  // 2: each weight comes with what rounding it to fp16 lost
};

// Where a block keeps its part of a source plane.
struct SharedPlane {
  SampleFormat sample;
  int pixel_bytes = 0;
  int offset = 0;
  int pitch = 0;
};

// How that part gets there.
struct Window {
  // From sm_90 on, the copy engine does it if `is_mapped`: a box of `box_rows` whole pitches, in
  // elements of 2^`element_shift` bytes.
  CUtensorMap map{};
  bool is_mapped = false;
  int box_rows = 0;
  int element_shift = 0;

  PlaneView source;
  int row_bytes = 0;
  SharedPlane shared;
  const Span* columns = nullptr;  // [block across], in bytes
  const Span* rows = nullptr;     // [block down]

  // Otherwise the block's threads cover this many chunks of this many rows at a time.
  int chunks_across = 0;
  int rows_at_once = 0;
  int across_inverse = 0;  // 2^16 / chunks_across, rounded up
};

// The windows start at multiples of this, after as many bytes for the copy engine's barriers.
constexpr int kWindowAlignment = 128;

// A Read, from a window.
struct BandedRead {
  SharedPlane shared;
  Band x;
  Band y;
  bool copies = false;  // each output is the source sample at its own place in the group

  constexpr bool is_used() const { return x.steps != 0; }
};

// One plane of one or two channels, scaled to a plane of as many. Jobs lie one below the other in
// the grid.
struct PlaneJob {
  Window window;
  BandedRead read;
  Destination destination;
  float gain = 0;
  float bias = 0;
  int first_block_row = 0;
  int blocks_across = 0;
};

struct PlanesParams {
  int row_groups = 0;  // that each warp walks down
  int job_count = 0;
  PlaneJob jobs[kMaxPlanes];
};

// The pixel kernel has a place for one read of any width but two, for two channels that share their
// weights, and for one more channel. A place that a job has no use for has no steps.
struct PassJob {
  int strips = 0;  // warps of the block
  int row_groups = 0;
  BandedRead first;
  BandedRead pair;
  int pair_gap = 0;  // in shared memory, if its channels lie in two planes
  BandedRead last;
  alignas(16) float mix[kMaxChannels][kLanes] = {};  // of the channels in that order
  float bias[kLanes] = {};
  Recode recodes[kLanes];
  Destination destination;
};

constexpr int kMaxPasses = 2;

// In shared memory, each with room for a block's windows. A second is there only if it is needed.
constexpr int kBuffers = 2;

struct PixelsParams {
  int blocks = 0;
  int blocks_across = 0;
  uint64_t across_inverse = 0;  // 2^40 / blocks_across, rounded up
  int buffer_bytes = 0;
  int window_count = 0;
  Window windows[kMaxPlanes];
  PassJob jobs[kMaxPasses];  // the warps that the first does not take do the second
  Light light;
};

}  // namespace gs::cuda
