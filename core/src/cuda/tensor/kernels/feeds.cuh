// The first product of the row kernel. A task filters one step of a feed's rows for a few groups of
// columns, and leaves the results in shared memory.
#pragma once

#include "cuda/device/epilogue.cuh"
#include "cuda/tensor/kernels/source_plane.cuh"

namespace gs::cuda {

// An MmaTile or a SplitTile in shared memory. Each thread gets back what a thread with its place in
// a warp has put there.
template <class Tile>
GS_INLINE void store_tile(int offset, const Tile& tile) {
  uint4 halves[2];
  static_assert(sizeof tile == sizeof halves);
  memcpy(halves, &tile, sizeof halves);
  const uint32_t address = shared_address(offset + thread_in_warp() * sizeof(uint4));
  store_shared(address, halves[0]);
  store_shared(address + kMmaTileBytes / 2, halves[1]);
}

template <class Tile>
GS_INLINE Tile load_tile(int offset) {
  const uint32_t address = shared_address(offset + thread_in_warp() * sizeof(uint4));
  const uint4 halves[] = {load_shared<uint4>(address),
                          load_shared<uint4>(address + kMmaTileBytes / 2)};
  Tile tile;
  memcpy(&tile, halves, sizeof tile);
  return tile;
}

struct AlongTask {
  const FeedRead* reads;  // the feed's
  int block;              // across; the thread blocks of a cluster have one tile
  int top;                // of its rows in the feed
  int step;               // of the slab
  int index;              // among the tasks of that step
};

template <int kChannels>
GS_INLINE void leave_lines(const Feed& feed, const FeedShare& share, int step, int group,
                           MmaTile (&along)[kChannels]) {
  const int first =
      share.between + (step * share.lines.value + group * feed.channels) * kMmaTileBytes;
#pragma unroll
  for (int channel = 0; channel < kChannels; ++channel) {
    if (channel < feed.channels)
      store_tile(first + channel * kMmaTileBytes, SplitTile(along[channel]));
  }
}

// A plane as it is stored.
class StoredFeed {
 public:
  static GS_INLINE void filter_along(const Feed& feed, const AlongTask& task) {
    const SourcePlane& plane = task.reads->plane;
    if (feed.alpha == 0) return filter<true>(feed, task, WeightedBytes<0>(plane.packing));
    if (feed.alpha > 0) return filter<true>(feed, task, WeightedBytes<3>(plane.packing));
    with_sample_of(plane, [&](auto sample) {
      with_constant<1, kMaxChannels / sizeof sample>(plane.channels, [&](auto channels) {
        const Unpacker<decltype(sample), channels()> reader(plane.packing);
        feed.along_terms > 1 ? filter<true>(feed, task, reader) : filter<false>(feed, task, reader);
      });
    });
  }

 private:
  template <bool kWithLost, class Reader>
  static GS_INLINE void filter(const Feed& feed, const AlongTask& task, const Reader& reader) {
    constexpr int kQuads = quads_at_once(Reader::kPixelBytes);
    const FeedShare& share = feed.shares[0];
    const Steps steps = steps_of(share.x, task.block * share.groups + task.index);
    const SourceRows rows(task.reads->plane, task.top);
    const Fragment* fragments = weights_of(share.x, steps);
    MmaTile along[Reader::kChannels];
    // A warp has few others to hide the wait for memory behind.
    constexpr int kLoads = 2;
#pragma unroll 1
    for (int first = 0; first < steps.count; first += kLoads * kQuads) {
      typename Reader::Quad quads[kLoads][2][kQuads];
      rows.load(steps.first_sample + first * kGroup, steps.count - first, quads);
#pragma unroll
      for (int load = 0; load < kLoads; ++load) {
        if (load > 0 && first + load * kQuads >= steps.count) break;
#pragma unroll
        for (int i = 0; i < kQuads; ++i) {
          Weights weights;
          weights.load(fragments, load * kQuads + i, kWithLost);
          add_along<kWithLost>(reader, quads[load][0][i], weights, 0, along);
          add_along<kWithLost>(reader, quads[load][1][i], weights, 1, along);
        }
      }
      fragments += kLoads * kQuads * (kWithLost ? 2 : 1) * kWarpSize;
    }
    leave_lines(feed, share, task.step, task.index, along);
  }
};

// A feed whose values are worked out for each source pixel. Each MMA tile of them is made once, and
// serves all the task's groups of columns. A Decoder's fetch(left) starts the loads for one, and
// its decode() makes the values, so that one tile's loads are in flight during the last one's work.
template <int kChannels, int kGroups>
class DecodedFeed {
 public:
  GS_INLINE DecodedFeed(const Feed& feed, const AlongTask& task) : feed_(feed), task_(task) {
#pragma unroll
    for (int own = 0; own < kGroups; ++own) {
      with_group(own, [&](const FeedShare& share, int group) {
        const Steps steps = steps_of(share.x, task.block * share.groups + group);
        samples_[own] = {static_cast<int>(uniform(steps.first_sample)),
                         static_cast<int>(uniform(steps.count * kGroup))};
        fragments_[own] = weights_of(share.x, steps);
      });
      all_ = join(all_, samples_[own]);
    }
  }

  template <class Decoder>
  GS_INLINE void filter_along(const Decoder& decoder) {
    auto next = decoder.fetch(all_.first);
#pragma unroll 1
    for (int left = all_.first; left < all_.end(); left += kGroup) {
      const auto fetched = next;
      if (left + kGroup < all_.end()) next = decoder.fetch(left + kGroup);
      SplitTile values[kChannels];
      decoder.decode(fetched, left, values);
#pragma unroll
      for (int own = 0; own < kGroups; ++own) {
        const unsigned offset = left - samples_[own].first;
        if (offset >= static_cast<unsigned>(samples_[own].count)) continue;
        Weights weights;
        weights.load(fragments_[own], offset / kGroup, true);
#pragma unroll
        for (int channel = 0; channel < kChannels; ++channel)
          values[channel].add_to(along_[own][channel], weights);
      }
    }
  }

  GS_INLINE void finish() {
#pragma unroll
    for (int own = 0; own < kGroups; ++own)
      with_group(own, [&](const FeedShare& share, int group) {
        leave_lines(feed_, share, task_.step, group, along_[own]);
      });
  }

 private:
  // The groups of a feed's shares count on from one to the next.
  template <class Use>
  GS_INLINE void with_group(int own, Use use) const {
    const int index = task_.index * kGroups + own;
    const bool is_second = index >= feed_.shares[0].groups;
    const int group = index - (is_second ? feed_.shares[0].groups : 0);
    if (group < feed_.shares[is_second].groups) use(feed_.shares[is_second], group);
  }

  const Feed& feed_;
  const AlongTask& task_;
  Span samples_[kGroups];
  Span all_;
  const Fragment* fragments_[kGroups] = {};
  MmaTile along_[kGroups][kChannels];
};

}  // namespace gs::cuda
