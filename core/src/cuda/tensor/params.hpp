// What the host passes to the tensor-core kernels.
#pragma once

#include <cuda.h>

#include <climits>

#include "cuda/device/destination.hpp"
#include "cuda/tensor/curve_tables.hpp"

namespace gs::cuda {

// The side of a matrix operand: a group is this many outputs, and a step this many source samples.
// Along a row, a step starts at a multiple of kQuad.
constexpr int kGroup = 16;
constexpr int kHalfGroup = kGroup / 2;

// What a group reads in each direction when three lobes halve a picture.
constexpr int kHalvingSteps = 3;

// A warp of the plane kernel takes this many groups side by side, to write whole sectors.
constexpr int groups_per_strip(int channels) { return channels == 1 ? 2 : 1; }

// Alpha is scaled by this, so that its products with the colours stay within fp16's range.
constexpr float kAlphaScale = 0.25F;

// One thread's share of a 16x16 matrix of fp16 weights.
struct alignas(16) Fragment {
  uint32_t pairs[4];
};

struct alignas(8) Group {
  unsigned start = 0;     // of its first step, in bytes from its tile's window
  unsigned fragment = 0;  // its first in Band::fragments
};

// The samples under an output's central lobe, in bytes from its tile's window.
struct alignas(8) Lobe {
  unsigned first = 0;
  unsigned last = 0;
};

struct Lobes {
  const Lobe* of_outputs = nullptr;  // padded to whole tiles
  unsigned stride = 0;               // in bytes
  unsigned longest = 0;              // from the first to the last
};

// How far a read's ringing is limited, and by which samples.
struct Antiring {
  float strength = 0;
  float centre = 0;
  Lobes x;
  Lobes y;
};

// An Axis as a banded matrix.
struct Band {
  const Group* groups = nullptr;        // padded to whole tiles
  const Fragment* fragments = nullptr;  // [step][part][thread], shared by equal groups
  int steps = 0;                        // which the first product counts in
  int half_steps = 0;  // and the second, so that it can leave out a last half of zeros
  int terms = 1;       // 2: each weight comes with what rounding it to fp16 lost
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

// What unpacks a plane's samples, two words at once.
struct Packing {
  int pixel_bytes = 0;
  int shift = 0;
  uint32_t masks = 0;
  uint32_t centres = 0;  // 1024 more, in fp16

  static constexpr Packing of(const PlaneShape& shape) {
    return {shape.pixel_bytes(), shape.sample.shift, twice(shape.sample.max_code()),
            kPairOf1024 | twice(shape.sample.centre())};
  }
};

// Where a tile keeps its part of a source plane.
struct SharedPlane : Packing {
  int offset = 0;
  int pitch = 0;
};

// How that part gets there.
struct Window {
  // TMA takes a box of `box_rows` whole pitches, in elements of 2^`element_shift`
  // bytes.
  CUtensorMap map{};
  int box_rows = 0;
  int element_shift = 0;

  int plane = 0;
  PlaneView source;
  int row_bytes = 0;
  int row_count = 0;
  SharedPlane shared;
  const Span* columns = nullptr;  // [tile across], in bytes
  const Span* rows = nullptr;     // [tile down]

  // Without TMA, the threads copy this many chunks of this many rows at a time.
  Divisor chunks_across;
  int rows_at_once = 0;
};

// The windows start at multiples of this.
constexpr int kWindowAlignment = 128;

// A buffer has room for all the windows of one tile.
constexpr int kMaxBuffers = 15;

// Shared memory starts with this much state for each buffer, and once more for the scheduler.
constexpr int kBufferStateBytes = 16;
constexpr int kSchedulerBytes = (kMaxBuffers + 1) * kBufferStateBytes;

// What one warp does of a tile: some groups of rows of one strip, or one slice of one such group.
struct Task {
  int pass = 0;
  int strip = 0;
  int first_row_group = 0;
  int end_row_group = 0;
  int reduction = 0;  // which of the tile's split-K sums it adds to
  int slice = 0;
};

constexpr int kMaxTasks = 16;

// How each group of rows is sliced among warps, by its steps down. See split_k.cuh.
struct SplitK {
  int count = 1;
  int steps = INT_MAX / 2;  // of each slice, at most
  int offset = 0;           // in a buffer, of the sums of all but the last
};

// A kernel with split-K keeps two barriers for each sum, after the scheduler's state.
constexpr int kMaxSplitRowGroups = kMaxTasks / 2;
constexpr int kSplitKBarriers = 2 * kMaxBuffers * kMaxSplitRowGroups;
constexpr int kSplitKBarriersBytes = kSplitKBarriers * sizeof(uint64_t);

// How the tiles of a picture are shared out. See tile_scheduler.cuh.
struct Schedule {
  unsigned tiles = 0;
  bool uses_tma = false;        // TMA fetches the windows
  bool starts_at_once = false;  // as in StageArguments
  Divisor task_count;
  Divisor buffers;
  int buffer_bytes = 0;
  int first_buffer = 0;  // its offset in shared memory
  SplitK split_k;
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
  Antiring antiring;
};

// One plane, scaled to a plane of the same channels.
struct PlaneJob {
  Window window;
  BandedRead read;
  Target target;
  Destination destination;
  float gain = 0;
  float bias = 0;
  unsigned first_tile = UINT_MAX;
  Divisor tiles_across;
};

struct PlanesParams {
  Schedule schedule;
  int strips = 0;  // of a tile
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
  int strips = 0;  // of a tile
  int row_groups = 0;
  BandedRead first;
  BandedRead pair;
  int pair_gap = 0;  // in shared memory, if its channels lie in two planes
  BandedRead last;
  bool only_enlarges_chroma = false;  // the first is a copy, and the pair one step in one plane
  bool halves = false;                // see halves_420()
  alignas(16) float mix[kMaxChannels][kMaxChannels] = {};  // of the channels in that order
  float bias[kMaxChannels] = {};
  Recode recodes[kMaxChannels];
  Target target;
  Destination destination;
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there is one for each launch
struct PixelsParams {
  Schedule schedule;
  Divisor tiles_across;
  int window_count = 0;
  Window windows[kMaxPlanes];
  int job_count = 0;
  PassJob jobs[kMaxPasses];
  ColourOps colour;
  LineTable curves;

  // For luma_and_chroma.cuh: the dither pattern plus luma's bias, from which chroma's is counted.
  const float* biases = nullptr;

  GS_INLINE void attach(const Frame& source, const Frame& output) {
    for (Window* window = windows; window != windows + window_count; ++window)
      window->source = source.planes[window->plane];
    for (PassJob* job = jobs; job != jobs + job_count; ++job)
      job->destination.locate(job->target, output);
  }
};

}  // namespace gs::cuda
