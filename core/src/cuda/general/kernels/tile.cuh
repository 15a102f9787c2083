// Makes one output tile of any pass, in fp32. A thread block filters a slab of source columns
// downwards into shared memory, adds the slab's share to each output's sum, and moves on. So no
// ratio is too large. When every read is done, the sums are mixed into pixels.
#pragma once

#include "cuda/device/dependent_launch.cuh"
#include "cuda/device/epilogue.cuh"
#include "cuda/general/kernels/quad_filter.cuh"
#include "cuda/general/kernels/sample_range.cuh"

namespace gs::cuda {

struct Tile {
  int index;  // in its row of tiles
  int first_quad;
  int quads;
  int top;
  int rows;
};

GS_INLINE void resample(const GeneralJob& job, const GeneralRead& read, const PlaneView& plane,
                        const Tile& tile) {
  const Span needed = read.tile_samples[tile.index];
  const TapSlice of_warp{static_cast<int>(threadIdx.x / kWarpSize), job.row_quads};
  const bool makes_rows = of_warp.row_quad() * kQuad < tile.rows;
  QuadTaps down;
  if (makes_rows) {
    down = load_table(read.down.quads + tile.top / kQuad + of_warp.row_quad());
    const Span own = of_warp.part_of(down.sources.count);
    down = {{down.sources.first + own.first, own.count}, down.weights + own.first};
  }
  wait_for_previous_kernel();

#pragma unroll 1
  for (int first = needed.first; first < needed.end(); first += kSlabSamples) {
    const Span samples{first, needed.end() - first};
    with_sample(read.read.shape.sample.type, [&](auto sample) {
      if (!makes_rows) return;
      if (read.read.weighting.is_on()) {
        fill_slab<decltype(sample), true>(read, plane, down, samples);
      } else {
        fill_slab<decltype(sample), false>(read, plane, down, samples);
      }
    });
    __syncthreads();
    if (job.row_quads < kRowQuads) {
      sum_slices_in_slab(job.row_quads, tile.rows, samples);
      __syncthreads();
    }

    const int channels = read.read.shape.channels;
    const TapSlice slice{static_cast<int>(threadIdx.x % kRowQuads), job.row_quads};
    const int stacks = slice.row_quad() * kQuad < tile.rows ? tile.quads * channels : 0;
#pragma unroll 1
    for (int stack = threadIdx.x / kRowQuads; stack < stacks;
         stack += kGeneralThreads / kRowQuads) {
      const int quad = channels == 3 ? stack / 3U : stack >> channels / 2;
      const int channel = stack - quad * channels;
      const QuadTaps taps = load_table(read.along.quads + tile.first_quad + quad);
      const int offset = (channel * job.tile_quads + quad) * kQuadStackBytes;
      const auto filter = [&](auto may_be_infinite) {
        filter_along<may_be_infinite()>(read, taps, channel, samples, slice, read.sums + offset,
                                        job.carries + offset);
      };
      read.read.shape.sample.is_float() ? filter(std::true_type()) : filter(std::false_type());
    }
    __syncthreads();
  }
}

// Limits ringing and undoes the weighting by alpha, in the sums.
GS_INLINE void settle(const GeneralJob& job, const GeneralRead& read, const PlaneView& plane,
                      const Tile& tile) {
  constexpr int kStackPixels = kQuad * kGeneralTileHeight;
  const int place = threadIdx.x % kStackPixels;
  const TapSlice slice{place / kQuad % kRowQuads, job.row_quads};
  const int y = tile.top + slice.row_quad() * kQuad + place / kQuad / kRowQuads;
#pragma unroll 1
  for (int quad = threadIdx.x / kStackPixels; quad < tile.quads;
       quad += kGeneralThreads / kStackPixels) {
    const int x = (tile.first_quad + quad) * kQuad + place % kQuad;
    const bool is_inside = x < job.destination.width && y < job.destination.height;
    SampleRange lobe;
    if (read.read.antiring > 0) {
      if (is_inside) lobe.add_lobe(read, plane, x, y, slice);
      lobe.add_other_slices(job.row_quads * kQuad);
    }
    if (!is_inside || !slice.is_first()) continue;

    const auto sum_of = [&](int channel) -> float& {
      const int stack = read.sums + (channel * job.tile_quads + quad) * kQuadStackBytes;
      return reinterpret_cast<float*>(shared_memory + stack)[place];
    };
    float pixel[kMaxChannels] = {};
#pragma unroll
    for (int channel = 0; channel < kMaxChannels; ++channel) {
      if (channel < read.read.shape.channels) pixel[channel] = sum_of(channel);
      if (read.read.antiring > 0)
        pixel[channel] = limit_ringing(pixel[channel], lobe.least[channel], lobe.greatest[channel],
                                       read.read.antiring);
    }
    if (read.read.weighting.is_on()) divide_by_alpha(read.read, pixel);
#pragma unroll
    for (int channel = 0; channel < kMaxChannels; ++channel) {
      if (channel < read.read.shape.channels) sum_of(channel) = pixel[channel];
    }
  }
  __syncthreads();
}

// The first `count` output channels of at most kUsed, for a quad in each of kRows rows from the
// tile's `row`.
template <int kRows, int kUsed = kMaxChannels>
GS_INLINE PixelQuads<kRows, false> mix(const GeneralJob& job, const Tile& tile, int count, int quad,
                                       int row) {
  const int offset = quad * kQuadStackBytes + sums_offset(row / kQuad, row % kQuad);
  PixelQuads<kRows, false> quads{};
  quads.bottom = tile.top + tile.rows;
#pragma unroll
  for (int channel = 0; channel < kUsed; ++channel) {
    if (channel > 0 && channel >= count) break;
#pragma unroll
    for (float& value : quads.at[channel]) value = job.bias[channel];
#pragma unroll 1
    for (int index = 0; index < job.term_counts[channel]; ++index) {
      const Term term = job.terms[channel][index];
#pragma unroll
      for (int own = 0; own < kRows; ++own) {
        const FloatQuad sums =
            shared_quad(term.sums + offset + sums_offset(own * kRowGap / kQuad, 0));
#pragma unroll
        for (int i = 0; i < kQuad; ++i)
          quads.at[channel][own * kQuad + i] += term.gain * sums.at[i];
      }
    }
  }
  return quads;
}

// Calls `write(quad, row, x, y)`, with places in the tile and the picture, for this thread's share.
template <int kRows, class Write>
GS_INLINE void share_out(const Tile& tile, Write write) {
  constexpr int kAcross = kGeneralThreads / (kGeneralTileHeight / kRows);
  const int line = threadIdx.x / kAcross;
  const int row = line / kRowGap * kRowGap * kRows + line % kRowGap;
  if (row >= tile.rows) return;
#pragma unroll 1
  for (int quad = threadIdx.x % kAcross; quad < tile.quads; quad += kAcross)
    write(quad, row, (tile.first_quad + quad) * kQuad, tile.top + row);
}

template <int kUsed>
GS_INLINE void write_tile(const GeneralJob& job, const Tile& tile) {
  share_out<2>(tile, [&](int quad, int row, int x, int y) {
    mix<2, kUsed>(job, tile, job.destination.channels, quad, row)
        .template write<kUsed>(job.destination, x, y);
  });
}

// The tile in that column and row of the pass's tiles, if there is one.
template <bool kMayHaveColour>
GS_INLINE void make_tile(const GeneralJob& job, const Frame& source, const ColourOps& colour,
                         int column, unsigned row_of_tiles) {
  const Destination& destination = job.destination;
  const int first_quad = column * job.tile_quads;
  const int top = row_of_tiles * job.row_quads * kQuad;  // as a signed product it costs registers
  const Tile tile{column, first_quad,
                  min(job.tile_quads, (destination.width + kQuad - 1) / kQuad - first_quad), top,
                  min(job.row_quads * kQuad, destination.height - top)};
  if (tile.quads <= 0) return;

#pragma unroll 1
  for (int index = 0; index < job.read_count; ++index) {
    const GeneralRead& read = job.reads[index];
    const PlaneView& plane = source.planes[read.read.plane];
    resample(job, read, plane, tile);
    if (read.read.antiring > 0 || read.read.weighting.is_on()) settle(job, read, plane, tile);
  }
  wait_for_previous_kernel();  // a pass may have no read

  if (kMayHaveColour && colour.count > 0) {
    const auto apply_colour = [&](auto& pixels)
                                  GS_INLINE_LAMBDA { apply_colour_ops(colour, pixels); };
    share_out<1>(tile, [&](int quad, int row, int x, int y) {
      mix<1>(job, tile, kMaxChannels, quad, row)
          .convert_and_write(apply_colour, job.recodes, destination, x, y);
    });
  } else if (destination.channels == 1) {
    write_tile<1>(job, tile);
  } else if (destination.channels == 2) {
    write_tile<2>(job, tile);
  } else {
    write_tile<kMaxChannels>(job, tile);
  }
}

}  // namespace gs::cuda
