// The tensor-core kernel for sources that no window can hold: at a large ratio, or where each pixel
// has to be decoded before it is filtered. A thread block goes down its part of the source a slab
// at a time. Its warps filter 16 rows each along, straight from device memory, and then add the
// slab's share to the sums of the output tile. Where tiles are few, the thread blocks of a cluster
// each take a part of a tile's source columns, and then add up their sums.
#include "cuda/device/cluster.cuh"
#include "cuda/device/dependent_launch.cuh"
#include "cuda/tensor/kernels/alpha_feed.cuh"
#include "cuda/tensor/kernels/light_feed.cuh"

namespace gs::cuda {
namespace {

// Deals the tasks of several lists to the warps in turn.
class Dealer {
 public:
  template <class Run>
  GS_INLINE void deal(int count, Run run) {
#pragma unroll 1
    for (; next_ < count; next_ += blockDim.x / kWarpSize) run(next_);
    next_ -= count;
  }

 private:
  int next_ = warp_in_block();
};

struct RowsTile {
  int block;  // across; the thread blocks of a cluster have one tile
  int y;

  // A cluster's size is a power of two.
  GS_INLINE int x() const { return block >> __popc(blocks_in_cluster() - 1); }
};

// Of a cluster's thread blocks, each finishes some of the tile's groups of rows.
GS_INLINE bool finishes(int row_group) {
  return (row_group & (blocks_in_cluster() - 1)) == rank_in_cluster();
}

// In steps of the feed's rows.
GS_INLINE Span slab_of(const Feed& feed, RowsTile tile, int index) {
  const Span all = load_span(feed.steps + tile.y);
  const int first = all.first + index * feed.slab_steps;
  return {first, max(min(feed.slab_steps, all.end() - first), 0)};
}

// One line of one group of rows.
GS_INLINE void filter_down(const FeedShare& share, RowsTile tile, int task, Span slab,
                           bool is_first_slab) {
  const int row_group = share.lines.quotient_of(task);
  const int line = task - row_group * share.lines.value;
  const Steps steps = steps_of(share.y, tile.y * share.row_groups + row_group);
  const int first = steps.first_sample / static_cast<unsigned>(kGroup) - slab.first;  // in the slab
  const int end = min(first + steps.count, slab.count);
  const Fragment* fragments = weights_of(share.y, steps);
  const int sums = share.sums + task * kMmaTileBytes;

  MmaTile total = is_first_slab ? MmaTile{} : load_tile<MmaTile>(sums);
#pragma unroll 4
  for (int step = max(first, 0); step < end; ++step) {
    Weights weights;
    weights.load(fragments, step - first, true);
    load_tile<SplitTile>(share.between + (step * share.lines.value + line) * kMmaTileBytes)
        .add_to(total, weights);
  }
  store_tile(sums, total);
}

// Half of one line of one group of rows. The order is fixed, so that a run repeats exactly.
GS_INLINE void add_up_parts(const FeedShare& share, int task) {
  if (!finishes(share.lines.quotient_of(task / 2))) return;
  const uint32_t address =
      shared_address(share.sums + (task * kWarpSize + thread_in_warp()) * sizeof(float4));
  float4 parts[kMostClusterBlocks] = {};
#pragma unroll
  for (unsigned rank = 0; rank < kMostClusterBlocks; ++rank) {
    if (rank < blocks_in_cluster()) parts[rank] = load_from_cluster(address, rank);
  }
  float4 total{};
#pragma unroll
  for (const float4& part : parts)
    total = {total.x + part.x, total.y + part.y, total.z + part.z, total.w + part.w};
  store_shared(address, total);
}

GS_INLINE void add_term(const RowsTerm& term, int task, float (&values)[2 * kQuad]) {
  auto sums = load_tile<MmaTile>(term.sums + task * term.stride);
  if (term.divisor >= 0) {
    const auto alphas = load_tile<MmaTile>(term.divisor + task * term.stride);
#pragma unroll
    for (int i = 0; i < 2 * kQuad; ++i)
      sums.at(i / kQuad, i % kQuad) *= real::reciprocal(alphas.at(i / kQuad, i % kQuad));
  }
#pragma unroll
  for (int i = 0; i < 2 * kQuad; ++i) values[i] += term.gain * sums.at(i / kQuad, i % kQuad);
}

template <bool kHasColour>
GS_INLINE void write_mma_tile(const RowsPass& pass, const ColourOps& colour, RowsTile tile,
                              int task) {
  const int row_group = pass.groups.quotient_of(task);
  if (!finishes(row_group)) return;
  const int left = ((tile.x() - row_group) * pass.groups.value + task) * kGroup;
  const int top = (tile.y * pass.row_groups + row_group) * kGroup;
  if (left >= pass.destination.width || top >= pass.destination.height) return;

  PixelQuads<2> quads;
#pragma unroll
  for (int channel = 0; channel < kMaxChannels; ++channel) {
#pragma unroll
    for (float& value : quads.at[channel]) value = pass.bias[channel];
#pragma unroll 1
    for (int index = 0; index < pass.term_counts[channel]; ++index)
      add_term(pass.terms[channel][index], task, quads.at[channel]);
  }

  const int x = left + own_quad() * kQuad;
  const int y = top + own_row();
  if constexpr (kHasColour) {
    quads.convert_and_write([&](auto& pixels)
                                GS_INLINE_LAMBDA { apply_colour_ops<false>(colour, pixels); },
                            pass.recodes, pass.destination, x, y);
  } else {
    quads.write(pass.destination, x, y);
  }
}

template <bool kHasColour, void (*kFilterAlong)(const Feed&, const AlongTask&)>
GS_INLINE void make_tile(const RowsParams& params) {
  const RowsJob& job = params.jobs[blockIdx.x >= params.jobs[1].first_block];
  const unsigned index = blockIdx.x - job.first_block;
  const RowsTile tile{static_cast<int>(job.blocks_across.remainder_of(index)),
                      static_cast<int>(job.blocks_across.quotient_of(index))};
  const auto each_feed = [&](auto use) GS_INLINE_LAMBDA {
#pragma unroll 1
    for (int feed = job.feeds.first; feed < job.feeds.end(); ++feed) use(params.feeds[feed]);
  };

  wait_for_earlier_work(params.starts_at_once);
#pragma unroll 1
  for (int slab_index = 0; slab_index < job.slabs; ++slab_index) {
    Dealer along;
    each_feed([&](const Feed& feed) GS_INLINE_LAMBDA {
      const Span slab = slab_of(feed, tile, slab_index);
      along.deal(slab.count * feed.tasks_in_a_step.value, [&](int task) GS_INLINE_LAMBDA {
        const int step = feed.tasks_in_a_step.quotient_of(task);
        const int in_step = task - step * feed.tasks_in_a_step.value;
        kFilterAlong(feed, AlongTask{params.reads + feed.reads.first, tile.block,
                                     (slab.first + step) * kGroup, step, in_step});
      });
    });
    __syncthreads();

    Dealer down;
    each_feed([&](const Feed& feed) {
      const Span slab = slab_of(feed, tile, slab_index);
#pragma unroll 1
      for (const FeedShare* share = feed.shares; share != feed.shares + feed.share_count; ++share) {
        down.deal(share->row_groups * share->lines.value,
                  [&](int task) { filter_down(*share, tile, task, slab, slab_index == 0); });
      }
    });
    __syncthreads();
  }

  if (blocks_in_cluster() > 1) {
    arrive_in_cluster();
    wait_for_cluster();
    Dealer adding;
    each_feed([&](const Feed& feed) {
#pragma unroll 1
      for (const FeedShare* share = feed.shares; share != feed.shares + feed.share_count; ++share) {
        adding.deal(2 * share->row_groups * share->lines.value,
                    [&](int task) { add_up_parts(*share, task); });
      }
    });
    arrive_in_cluster();
    __syncthreads();
  }

  if constexpr (kHasColour) wait_for_previous_kernel();  // which may be measuring
  Dealer writing;
#pragma unroll 1
  for (int own = job.passes.first; own < job.passes.end(); ++own) {
    const RowsPass& pass = params.passes[own];
    writing.deal(pass.groups.value * pass.row_groups, [&](int task) GS_INLINE_LAMBDA {
      write_mma_tile<kHasColour>(pass, params.colour, tile, task);
    });
  }
  if (blocks_in_cluster() > 1) wait_for_cluster();  // the others may still be reading the sums
  wait_for_previous_kernel();                       // so that whatever waits for this one has both
}

}  // namespace

#define GS_ENTRY(name, has_colour, filter_along)                     \
  extern "C" __global__ void __launch_bounds__(threads_of(#name), 1) \
      name(const __grid_constant__ RowsParams params) {              \
    make_tile<has_colour, filter_along>(params);                     \
  }

GS_ENTRY(rows, false, StoredFeed::filter_along)
GS_ENTRY(rows_colour, true, StoredFeed::filter_along)
GS_ENTRY(rows_light, true, filter_light_along)
GS_ENTRY(rows_alpha, false, filter_weighted_along)

}  // namespace gs::cuda
