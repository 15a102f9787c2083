// What the host passes to the tensor-core kernels.
#pragma once

#include <cuda.h>

#include <climits>

#include "cuda/kernels/destination.hpp"

namespace gs::cuda {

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
constexpr int kHalfGroup = kGroup / 2;

// The plane kernel has a variant for each count of steps up to this, with the weights in registers.
// Its variant 0 takes any count.
constexpr int kMaxResidentSteps = 4;

// A warp of the plane kernel takes this many groups side by side, to write whole sectors.
constexpr int groups_per_strip(int channels) { return channels == 1 ? 2 : 1; }

// Alpha is scaled by this, so that its products with the colours stay within fp16's range.
constexpr float kAlphaScale = 0.25F;

// One thread's share of a 16x16 matrix of fp16 weights.
struct alignas(16) Fragment {
  uint32_t pairs[4];
};

struct alignas(8) Group {
  unsigned start = 0;     // of its first step, in bytes from its block's window
  unsigned fragment = 0;  // its first in Band::fragments
};

// An Axis as a banded matrix.
struct Band {
  const Group* groups = nullptr;        // padded to whole blocks
  const Fragment* fragments = nullptr;  // [step][part][thread], shared by equal groups
  int steps = 0;                        // which the first product counts in
  int half_steps = 0;  // and the second, so that it can leave out a last half of zeros
  int parts = 1;       // 2: each weight comes with what rounding it to fp16 lost
};

constexpr uint32_t twice(uint32_t half) { return half * 0x10001; }
constexpr uint32_t kPairOf1024 = twice(0x6400);

// A code taken as the bits of an fp16 value is this much of itself. The weights along the rows make
// up for a part of that.
constexpr float kRawUnit = 0x1p-24F;
constexpr float kRawWeightScale = 0x1p14F;

// Divides numbers below 2^24 with a multiplication.
struct Divisor {
  uint64_t inverse = 0;
  unsigned value = 0;

  Divisor() = default;
  explicit Divisor(unsigned divisor)
      : inverse(((uint64_t{1} << 40) + divisor - 1) / divisor), value(divisor) {}

  constexpr unsigned quotient_of(unsigned number) const { return number * inverse >> 40; }
  constexpr unsigned remainder_of(unsigned number) const {
    return number - quotient_of(number) * value;
  }
};

// Where a block keeps its part of a source plane.
struct SharedPlane {
  int pixel_bytes = 0;
  int offset = 0;
  int pitch = 0;

  // For unpacking two words at once.
  int shift = 0;
  uint32_t masks = 0;
  uint32_t centres = 0;  // 1024 more, in fp16
};

// How that part gets there.
struct Window {
  // The copy engine takes a box of `box_rows` whole pitches, in elements of 2^`element_shift`
  // bytes.
  CUtensorMap map{};
  int box_rows = 0;
  int element_shift = 0;

  int plane = 0;
  PlaneView source;
  int row_bytes = 0;
  int row_count = 0;
  SharedPlane shared;
  const Span* columns = nullptr;  // [block across], in bytes
  const Span* rows = nullptr;     // [block down]

  // Otherwise the block's threads cover this many chunks of this many rows at a time.
  Divisor chunks_across;
  int rows_at_once = 0;
};

// The windows start at multiples of this.
constexpr int kWindowAlignment = 128;

// A buffer has room for all the windows of one block.
constexpr int kMaxBuffers = 15;

// Shared memory starts with this much bookkeeping for each buffer, and once more for the tour.
constexpr int kBookBytes = 16;
constexpr int kBooksBytes = (kMaxBuffers + 1) * kBookBytes;

// What one warp does of a block: some turns, which are groups of rows of one strip, or a part of
// one.
struct Task {
  int pass = 0;
  int strip = 0;
  int first_turn = 0;
  int end_turn = 0;
  int whole = 0;  // counts the block's turns, if they are divided
  int part = 0;
};

constexpr int kMaxTasks = 16;

// How each turn is divided among warps, by its steps down. See parts.cuh.
struct Parts {
  int count = 1;
  int steps = INT_MAX / 2;  // of each, at most
  int offset = 0;           // in a buffer, of the sums of all but the last
};

// A kernel that divides turns keeps two barriers for each, after the bookkeeping.
constexpr int kMaxDividedTurns = kMaxTasks / 2;
constexpr int kPartBarriers = 2 * kMaxBuffers * kMaxDividedTurns;
constexpr int kPartBarriersBytes = kPartBarriers * sizeof(uint64_t);

// How the blocks of a picture are shared out. See tour.cuh.
struct Itinerary {
  unsigned blocks = 0;
  bool is_mapped = false;  // the copy engine fetches the windows
  Divisor task_count;
  Divisor buffers;
  int buffer_bytes = 0;
  int first_buffer = 0;  // its offset in shared memory
  Parts parts;
  Task tasks[kMaxTasks];
};

// What a read can do without, most first.
enum class Shortcut {
  kUnused,
  kCopy,       // each output is the source sample at its own place in the group
  kAlongOnly,  // that holds for the rows
  kOneStep,    // in each direction
  kNone,
};

// A Read, from a window.
struct BandedRead {
  SharedPlane shared;
  Band x;
  Band y;
  Shortcut shortcut = Shortcut::kUnused;
};

// One plane, scaled to a plane of the same channels.
struct PlaneJob {
  Window window;
  BandedRead read;
  Target target;
  Destination destination;
  float gain = 0;
  float bias = 0;
  unsigned first_block = UINT_MAX;
  Divisor blocks_across;
};

struct PlanesParams {
  Itinerary itinerary;
  int strips = 0;  // of a block
  int row_groups = 0;
  int job_count = 0;
  PlaneJob jobs[kMaxPlanes];

  GS_INLINE void attach(const Frame& source, const Frame& output) {
    for (PlaneJob* job = jobs; job != jobs + job_count; ++job) {
      job->window.source = source.planes[job->window.plane];
      job->destination.locate(job->target, output);
    }
  }
};

// The pixel kernel has a place for one read of any width but two, for two channels that share their
// weights, and for one more channel. A place that a job has no use for has no steps.
struct PassJob {
  int strips = 0;  // of a block
  int row_groups = 0;
  BandedRead first;
  BandedRead pair;
  int pair_gap = 0;  // in shared memory, if its channels lie in two planes
  BandedRead last;
  alignas(16) float mix[kMaxChannels][kLanes] = {};  // of the channels in that order
  float bias[kLanes] = {};
  Recode recodes[kLanes];
  Target target;
  Destination destination;
};

constexpr int kMaxPasses = 2;

// The kernel for PQ keeps a table of this many segments, and of the end, after the bookkeeping.
constexpr int kPqSegments = 1024;
constexpr int kPqTableBytes = (kPqSegments + 1) * 2 * sizeof(float);

struct PixelsParams {
  Itinerary itinerary;
  Divisor blocks_across;
  int window_count = 0;
  Window windows[kMaxPlanes];
  int job_count = 0;
  PassJob jobs[kMaxPasses];
  Light light;

  GS_INLINE void attach(const Frame& source, const Frame& output) {
    for (Window* window = windows; window != windows + window_count; ++window)
      window->source = source.planes[window->plane];
    for (PassJob* job = jobs; job != jobs + job_count; ++job)
      job->destination.locate(job->target, output);
  }
};

}  // namespace gs::cuda
