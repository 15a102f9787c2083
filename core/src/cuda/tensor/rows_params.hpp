// What the host passes to the row kernel. See rows.cu.
#pragma once

#include "cuda/tensor/params.hpp"

namespace gs::cuda {

// One channel of an MMA tile, in fp32 or as the sum of two in fp16.
constexpr int kMmaTileBytes = kGroup * kGroup * sizeof(float);

// In a cluster. A power of two, and the most that needs no opting in.
constexpr int kMostClusterBlocks = 8;

// The steps that one group of outputs takes. One that lies outside the picture has none.
struct alignas(16) Steps {
  int first_sample = 0;
  int count = 0;
  unsigned fragment = 0;  // the first in StepBand::fragments
};

// Like Band, with places in the picture and not in a window.
struct StepBand {
  const Steps* groups = nullptr;
  const Fragment* fragments = nullptr;
};

// A plane in device memory.
struct SourcePlane {
  int index = 0;
  PlaneView view;
  int alignment = 0;  // of every row
  Packing packing;
  int channels = 0;
  int row_bytes = 0;
  int rows = 0;
};

// A thread that reads a plane as it is stored loads this many quads at once, for as many steps.
constexpr int quads_at_once(int pixel_bytes) { return pixel_bytes == 3 ? 2 : 4 / pixel_bytes; }

// A plane of a feed. One that lies on another grid is resampled onto the feed's, with a group of
// each band for every MMA tile there.
struct FeedRead {
  SourcePlane plane;
  bool copies = true;
  StepBand x;
  StepBand y;
};

// What the resampling of a feed's plane may take along a row, or down for chroma.
constexpr int kMostAlphaSteps = 3;
constexpr int kMostChromaSteps = 1;

// One pass's use of a feed. A *line* is one channel of one of a tile's groups of columns.
struct FeedShare {
  StepBand x;  // its groups are [tile across][part of the tile's columns][group]
  StepBand y;
  int groups = 0;  // of a tile, across
  int row_groups = 0;
  Divisor lines;
  int between = 0;  // in shared memory, the first product: [step of the slab][line]
  int sums = 0;     // and the second: [group of rows][line]
};

// Channels that lie on one grid: a plane as it is stored, or what is decoded from several.
struct Feed {
  int channels = 0;
  Span reads;
  int along_terms = 2;

  int alpha = -1;  // the channel that weights the others; in a decoded feed, the first

  // For decoding. A channel's value is its bias, and its gain times its centred code. In YUV that
  // code is luma's, and chroma's two are then added.
  bool is_yuv = false;
  int first_channel = 0;  // of a plane of four, where a feed has room for three
  float bias[kMaxChannels] = {};
  float gains[kMaxChannels] = {};
  float chroma_gains[2][3] = {};
  Encoding eotf;  // unless it is linear
  float least_alpha = 0;
  float alpha_scale = 1;    // for alpha itself, on top of the scale
  float log2_of_scale = 0;  // which brings the values to the top of fp16's range
  float scale = 1;

  const Span* steps = nullptr;  // [tile down], of rows
  int slab_steps = 0;
  Divisor tasks_in_a_step;
  int share_count = 0;
  FeedShare shares[kMaxPasses];
};

// One source channel's part in an output channel.
struct alignas(16) RowsTerm {
  int sums = 0;
  int stride = 0;    // to the next MMA tile's
  int divisor = -1;  // the sums of the alpha that has weighted it
  float gain = 0;
};

struct RowsPass {
  Divisor groups;  // of a tile, across
  int row_groups = 0;
  int term_counts[kMaxChannels] = {};
  RowsTerm terms[kMaxChannels][kMaxChannels];
  float bias[kMaxChannels] = {};
  Recode recodes[kMaxChannels];
  Target target;
  Destination destination;
};

// Passes that share their thread blocks.
struct RowsJob {
  unsigned first_block = UINT_MAX;
  Divisor blocks_across;
  int slabs = 0;
  Span feeds;
  Span passes;
};

// Of feeds, and of their reads. Two passes may each draw on three planes, and one on alpha too.
constexpr int kMaxFeeds = 7;

struct RowsParams {
  RowsJob jobs[kMaxPasses];
  bool starts_at_once = false;  // as in StageArguments
  RowsPass passes[kMaxPasses];
  ColourOps colour;
  Feed feeds[kMaxFeeds];
  FeedRead reads[kMaxFeeds];
};

// A task of a kernel that decodes makes this many groups of columns, as its registers allow.
constexpr int kLightGroups = 3;
constexpr int alpha_groups(int channels) { return channels <= 2 ? 2 : 1; }

}  // namespace gs::cuda
