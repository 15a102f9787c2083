// Picks out the true nodes: those that the links lead to from the scan's start. Tiles are crossed
// at once from each of their first nodes, so that the one serial walk takes a step for each tile.
#pragma once

#include "jpeg/steps/speculate.hpp"

namespace gs::jpeg {

constexpr bool is_known(Link link) { return link.node != 0; }

// The links of one tile.
struct alignas(16) TileLinks {
  Link at[kTileNodes];

  // Returns the end of the tile's nodes, which is no later than the scan's.
  template <class ThreadBlock>
  GS_INLINE uint32_t load(ThreadBlock& thread_block, const ScanWork& scan, uint32_t tile) {
    const uint32_t first = tile * kTileNodes;
    const uint32_t end = lesser(first + kTileNodes, scan.counts->pieces * kNodesPerBoundary);
    if (first < end)
      copy_together(thread_block, at, scan.links + first, (end - first) * sizeof(Link));
    return end;
  }
};

struct CrossTiles {
  using Work = ScanWork;
  using Shared = TileLinks;

  static constexpr uint32_t thread_blocks(const Work& scan) { return scan.tiles(); }

  template <class ThreadBlock>
  static GS_INLINE void run(ThreadBlock& thread_block, Shared& links, const Work scan,
                            uint32_t tile) {
    const uint32_t end = links.load(thread_block, scan, tile);
    thread_block.each([&](uint32_t slot) {
      if (slot >= kNodesPerBoundary) return;
      Link way{tile * kTileNodes + slot, 0};
      while (way.node < end && is_known(links.at[way.node % kTileNodes]))
        way = way.then(links.at[way.node % kTileNodes]);
      scan.crossings[tile * kNodesPerBoundary + slot] = way;
    });
  }
};

struct JoinTiles {
  using Work = ScanWork;
  using Shared = TileLinks;  // here, the crossings of as many tiles

  // Some hundredths of a second. Only data that is made never to synchronise needs any.
  static constexpr uint32_t kMostSerialBytes = 1 << 18;

  static constexpr uint32_t thread_blocks(const Work& /*scan*/) { return 1; }

  template <class ThreadBlock>
  static GS_INLINE void run(ThreadBlock& thread_block, Shared& crossings, const Work scan,
                            uint32_t /*rank*/) {
    const uint32_t end = scan.counts->pieces * kNodesPerBoundary;
    // Only the first thread's count.
    Link way{0, Link::kRestarted};
    uint32_t pieces_left = kMostSerialBytes >> scan.piece_shift;
    for (uint32_t first = 0; first * kTileNodes < end; first += kTileBoundaries) {
      const uint32_t tiles = lesser(kTileBoundaries, scan.tiles() - first);
      copy_together(thread_block, crossings.at, scan.crossings + first * kNodesPerBoundary,
                    tiles * kNodesPerBoundary * sizeof(Link));
      thread_block.each([&](uint32_t thread) {
        if (thread == 0)
          way = walk(scan, crossings, way, lesser(end, (first + tiles) * kTileNodes), pieces_left);
      });
    }
  }

 private:
  static constexpr uint32_t kPastAll = ~0U;

  static GS_INLINE Link walk(const Work& scan, const TileLinks& crossings, Link way, uint32_t end,
                             uint32_t& pieces_left) {
    while ((way = cross(scan.tile_entries, crossings, way, end)).node < end) {
      const uint32_t tile = way.node / kTileNodes;
      scan.tile_entries[tile] = way;
      if (const uint32_t slot = way.node % kTileNodes; slot < kNodesPerBoundary)
        way = way.then(crossings.at[tile % kTileBoundaries * kNodesPerBoundary + slot]);
      while (way.node < lesser(end, (tile + 1) * kTileNodes))
        way = way.then(true_link(scan, way.node, pieces_left));
    }
    return way;
  }

  // Over whole tiles, for as long as each crossing leads to the first boundary of the next.
  static GS_INLINE Link cross(Link* tile_entries, const TileLinks& crossings, Link way,
                              uint32_t end) {
    if (way.node % kTileNodes >= kNodesPerBoundary) return way;
    for (uint32_t tile = way.node / kTileNodes; (tile + 1) * kTileNodes <= end; ++tile) {
      const Link crossing =
          crossings.at[tile % kTileBoundaries * kNodesPerBoundary + way.node % kNodesPerBoundary];
      if (crossing.node - (tile + 1) * kTileNodes >= kNodesPerBoundary) break;
      tile_entries[tile] = way;
      way = way.then(crossing);
    }
    return way;
  }

  // Where a follower gave up, this thread goes on by itself.
  static GS_INLINE Link true_link(const Work& scan, uint32_t node, uint32_t& pieces_left) {
    if (is_known(scan.links[node])) return scan.links[node];
    for (Follower follower(scan, *scan.lookup, node); pieces_left > 0; --pieces_left) {
      if (!follower.step()) return scan.links[node];
    }
    scan.damage->needs_cpu = 1;
    scan.counts->pieces = 0;  // the later steps then do nothing
    return {kPastAll, 0};
  }
};

// Entries start as zeros, and a true one has kRestarted.
constexpr bool is_entry(Link link) { return link.blocks >= Link::kRestarted; }

struct EnterPieces {
  using Work = ScanWork;
  using Shared = TileLinks;

  static constexpr uint32_t thread_blocks(const Work& scan) { return scan.tiles(); }

  template <class ThreadBlock>
  static GS_INLINE void run(ThreadBlock& thread_block, Shared& links, const Work scan,
                            uint32_t tile) {
    Link way = scan.tile_entries[tile];
    const uint32_t end = links.load(thread_block, scan, tile);
    thread_block.each([&](uint32_t thread) {
      if (thread != 0 || !is_entry(way)) return;
      for (; way.node < end; way = way.then(links.at[way.node % kTileNodes]))
        scan.entries[way.node / kNodesPerBoundary] = way;
    });
  }
};

}  // namespace gs::jpeg
