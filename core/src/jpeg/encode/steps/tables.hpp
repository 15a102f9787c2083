// Makes the best Huffman table for a picture's symbols (ITU-T T.81, K.2), and breaks ties as
// libjpeg does.
#pragma once

#include "jpeg/encode/steps/work.hpp"

namespace gs::jpeg::encode {

// A thread block makes one table, with a thread for each symbol.
struct MakeTables {
  using Work = ScanWork;

  // It is no symbol, and takes the code of all ones.
  static constexpr uint32_t kReserved = kAcSymbols - 1;

  // No sum of 32-bit frequencies makes a tree so deep.
  static constexpr uint32_t kDepths = 64;

  struct Shared {
    uint64_t keys[kAcSymbols];  // kNone for a symbol that is not used
    uint64_t leaves[kAcSymbols + 1];
    uint64_t branches[kAcSymbols + 1];
    uint16_t parents[2 * kAcSymbols];  // by node; 0 for the root
    uint32_t depths[kAcSymbols];
    uint32_t counts[kDepths];
    TableListing listing;
  };

  static constexpr uint32_t thread_blocks(const Work& scan) {
    return scan.frequencies != nullptr ? scan.tables() : 0;
  }

  template <class ThreadBlock>
  static GS_INLINE void run(ThreadBlock& thread_block, Shared& shared, const Work scan,
                            uint32_t table) {
    static_assert(kThreadBlockSize == kAcSymbols);
    const uint32_t symbols = table % 2 == 0 ? kDcSymbols : kAcSymbols;
    const uint32_t first_entry = first_entry_of(table);
    thread_block.each([&](uint32_t symbol) {
      const uint32_t frequency = symbol == kReserved ? 1
                                 : symbol < symbols  ? scan.frequencies[first_entry + symbol]
                                                     : 0;
      shared.keys[symbol] = frequency != 0 ? key_of(frequency, symbol) : kNone;
      shared.leaves[symbol + 1] = shared.branches[symbol] = kNone;
      shared.parents[symbol] = shared.parents[kAcSymbols + symbol] = 0;
      shared.counts[symbol % kDepths] = shared.listing.symbols[symbol] = 0;
    });
    thread_block.each([&](uint32_t symbol) {
      const uint64_t own = shared.keys[symbol];
      if (own != kNone) shared.leaves[count_below(shared.keys, own)] = own;
    });
    thread_block.each([&](uint32_t thread) {
      if (thread == 0) grow_tree(shared);
    });
    thread_block.each([&](uint32_t symbol) {
      uint32_t depth = 0;
      for (uint32_t node = symbol; (node = shared.parents[node]) != 0;) ++depth;
      if (depth != 0) fetch_add(shared.counts[depth], 1);
      shared.depths[symbol] = depth != 0 && symbol != kReserved ? depth << 8 | symbol : ~0U;
    });
    thread_block.each([&](uint32_t thread) {
      if (thread == 0) scan.codes->listed_symbols[table] = limit_lengths(shared);
    });
    thread_block.each([&](uint32_t symbol) {
      const uint32_t own = shared.depths[symbol];
      uint32_t code = 0;
      if (own != ~0U) {
        const uint32_t rank = count_below(shared.depths, own);
        shared.listing.symbols[rank] = symbol;
        code = code_at(shared.listing, rank, symbol);
      }
      if (symbol < symbols) scan.codes->entries[first_entry + symbol] = code;
    });
    copy_together(thread_block, &scan.report->tables[table], &shared.listing, sizeof(TableListing));
  }

 private:
  // A key orders nodes by frequency, and then by a symbol, the highest first. It ends in the node.
  static constexpr uint64_t kNone = ~uint64_t{0};
  static constexpr int kFrequencyShift = 20;
  static constexpr uint32_t kNodeMask = (1 << 10) - 1;

  static GS_INLINE uint64_t key_of(uint64_t frequency, uint32_t symbol) {
    return frequency << kFrequencyShift | (kReserved - symbol) << 10 | symbol;
  }

  template <class Key>
  static GS_INLINE uint32_t count_below(const Key (&keys)[kAcSymbols], Key own) {
    uint32_t count = 0;
    for (const Key key : keys) count += key < own ? 1 : 0;
    return count;
  }

  // Branches are made in the order of their frequencies, so the least node heads one of two queues.
  static GS_INLINE void grow_tree(Shared& shared) {
    uint32_t next_leaf = 0;
    uint32_t next_branch = 0;
    const auto take_least = [&] {
      const uint64_t leaf = shared.leaves[next_leaf];
      const uint64_t branch = shared.branches[next_branch];
      ++(leaf < branch ? next_leaf : next_branch);
      return lesser(leaf, branch);
    };
    for (uint32_t made = 0;; ++made) {
      const uint64_t least = take_least();
      const uint64_t other = take_least();
      if (other == kNone) return;
      const uint32_t node = kAcSymbols + made;
      shared.parents[least & kNodeMask] = shared.parents[other & kNodeMask] = node;
      const uint64_t key =
          (least & ~uint64_t{kNodeMask}) + node + (other >> kFrequencyShift << kFrequencyShift);
      uint32_t place = made;
      for (; place > next_branch && shared.branches[place - 1] > key; --place)
        shared.branches[place] = shared.branches[place - 1];
      shared.branches[place] = key;
    }
  }

  // T.81 figure K.3. Returns how many codes there are.
  static GS_INLINE uint32_t limit_lengths(Shared& shared) {
    uint32_t* counts = shared.counts;
    for (uint32_t length = kDepths - 1; length > kLongestCode; --length) {
      while (counts[length] > 0) {
        uint32_t shorter = length - 2;
        while (counts[shorter] == 0) --shorter;
        counts[length] -= 2;
        ++counts[length - 1];
        counts[shorter + 1] += 2;
        --counts[shorter];
      }
    }
    uint32_t longest = kLongestCode;
    while (counts[longest] == 0) --longest;
    --counts[longest];
    uint32_t total = 0;
    for (int length = 1; length <= kLongestCode; ++length)
      total += shared.listing.counts[length - 1] = counts[length];
    return total;
  }

  static GS_INLINE uint32_t code_at(const TableListing& listing, uint32_t rank, uint32_t symbol) {
    uint32_t first_code = 0;
    uint32_t length = 1;
    for (; rank >= listing.counts[length - 1]; ++length) {
      rank -= listing.counts[length - 1];
      first_code = 2 * (first_code + listing.counts[length - 1]);
    }
    return pack_code(first_code + rank, length, symbol);
  }
};

}  // namespace gs::jpeg::encode
