// What the host passes to the general kernel.
#pragma once

#include "base/arithmetic.hpp"
#include "cuda/device/destination.hpp"

namespace gs::cuda {

// The tallest tile, in rows and in quads of them. A small picture has shorter tiles, so that there
// are enough of them.
constexpr int kGeneralTileHeight = 32;
constexpr int kRowQuads = kGeneralTileHeight / kQuad;
constexpr int kGeneralThreads = threads_of("general");
constexpr int kGeneralBlocksAtOnce = 4;  // on a multiprocessor

// Shared memory is made of stacks. Each holds one value for every row of the tile, or a quad of
// them. The spare bytes put neighbouring stacks in different banks.
constexpr int kColumnStackBytes = kGeneralTileHeight * sizeof(float) + sizeof(float);
constexpr int kQuadStackBytes = kQuad * kColumnStackBytes;

// The source columns that are filtered downwards at a time: a quad for each thread of a warp.
constexpr int kSlabSamples = kWarpSize * kQuad;
constexpr int kSlabBytes = kSlabSamples * kColumnStackBytes;

// What one source sample adds to each of four neighbouring outputs.
struct alignas(kChunkBytes) QuadWeights {
  float at[kQuad] = {};
};

struct alignas(kChunkBytes) QuadTaps {
  Span sources;
  int weights = 0;  // the index of the first source's
};

// An Axis in device memory, with its outputs in fours.
struct QuadBand {
  const QuadTaps* quads = nullptr;
  const QuadWeights* weights = nullptr;
  const Span* lobes = nullptr;
  int lobe_stride = 1;
};

struct GeneralRead {
  Read read;
  QuadBand along;
  QuadBand down;
  const Span* tile_samples = nullptr;  // what each column of tiles needs, from a multiple of kQuad
  int sums = 0;                        // where they are in shared memory
};

// An output channel is its bias and a few of these.
struct Term {
  int sums = 0;
  float gain = 0;
};

struct GeneralJob {
  int tile_quads = 0;         // a tile's width
  int row_quads = kRowQuads;  // its height: a power of two
  int tiles_down = 0;
  int carries = 0;  // where a sum that spans several slabs keeps its rounding error
  int read_count = 0;
  GeneralRead reads[kMaxReads];
  float bias[kMaxChannels] = {};
  int term_counts[kMaxChannels] = {};
  Term terms[kMaxChannels][kMaxReads * kMaxChannels];
  Recode recodes[kMaxChannels];
  Destination destination;

  // Gives each channel of each read its sums in shared memory. The reads must be in place.
  GS_INLINE void lay_out_sums(int quads_in_tile) {
    tile_quads = quads_in_tile;
    int sums = kSlabBytes;
    for (int& count : term_counts) count = 0;
    for (GeneralRead* each = reads; each != reads + read_count; ++each) {
      each->sums = sums;
      for (int channel = 0; channel < each->read.shape.channels; ++channel) {
        for (int out_channel = 0; out_channel < kMaxChannels; ++out_channel) {
          const float gain = each->read.mix[channel][out_channel];
          if (gain != 0) terms[out_channel][term_counts[out_channel]++] = {sums, gain};
        }
        sums += tile_quads * kQuadStackBytes;
      }
    }
    carries = sums;
  }
};

constexpr int general_tiles_across(int width, int tile_quads) {
  return ceil_div(width, tile_quads * kQuad);
}

constexpr int general_tiles_down(int height, int row_quads) {
  return ceil_div(height, row_quads * kQuad);
}

// The samples of these pixels, from a multiple of kQuad.
constexpr Span tile_samples_of(Span pixels, int channels) {
  const int first = round_down(pixels.first * channels, kQuad);
  return {first, pixels.end() * channels - first};
}

struct GeneralParams {
  Frame source;
  GeneralJob jobs[kMaxPasses];  // the second's tiles lie below the first's in the grid
  ColourOps colour;
};

}  // namespace gs::cuda
