// What the steps of a progressive decode work on (ITU-T T.81, annex G).
//
// How long a block is in a refining scan depends on which of its coefficients are already there,
// so such a scan cannot be entered in the middle. One thread walks each scan, and notes only where
// its blocks start. Then a thread for each block reads that block's part of every scan.
#pragma once

#include "jpeg/steps/cursor.hpp"

namespace gs::jpeg {

// A walk looks for the end of its data only between blocks.
constexpr uint32_t kBandReadAheadBytes = 512;

// One for each warp of a thread block.
constexpr uint32_t kMostAcScans = 8;
constexpr uint32_t kMostDcScans = 4;

// The coefficients and the bits of them that a scan codes.
struct Band {
  uint32_t first = 0;
  uint32_t last = kBlockSamples - 1;
  uint32_t low_bit = 0;
  bool refines = false;  // it adds that one bit

  constexpr bool is_dc() const { return first == 0; }
  constexpr uint64_t mask() const { return ~uint64_t{0} << first & ~uint64_t{0} >> (63 - last); }
};

struct BandScan {
  // In `starts`, for a block in a run of blocks with no new coefficient.
  static constexpr uint32_t kInEmptyRun = 1U << 31;

  Band band;
  const uint32_t* words;
  const Boundary* boundaries;  // [interval], and one for the end
  const ScanCounts* counts;
  const uint16_t* lookup;  // a quick table for each component, then the subtables

  uint32_t blocks;
  uint32_t interval_blocks;
  uint32_t mcus_across;
  uint32_t mcu_blocks;
  uint32_t components;  // two bits for each block of the MCU

  // [block], in the order of coding: an AC scan's first bit, or a first DC scan's value.
  uint32_t* starts;
};

// A first DC scan, or all the AC scans of one component.
struct WalkWork {
  const BandScan* scans;
  uint32_t count;
  Damage* damage;
};

// A DC scan, and where one component's blocks are in it.
struct DcSource {
  const BandScan* scan;
  uint32_t first_block;
  uint32_t across;
  uint32_t down;
};

// One component, from its scans to samples.
struct BandsWork {
  PlaneWork plane;  // with no coefficients
  DcSource dc[kMostDcScans];
  uint32_t dc_count;
  const BandScan* ac;
  uint32_t ac_count;
  Damage* damage;
};

class BitReader {
 public:
  GS_INLINE BitReader(const uint32_t* words, uint32_t bit) : words_(words) { jump_to(bit); }

  GS_INLINE uint32_t bit() const { return bit_; }
  GS_INLINE uint32_t window() const { return shift_in(high_, low_, bit_); }

  // It may be only the way to a subtable.
  GS_INLINE Symbol glance(const uint16_t* quick) const {
    return {settled(quick[window() >> (32 - kQuickBits)])};
  }

  // `table` is the quick table's number.
  GS_INLINE Symbol peek(const uint16_t* lookup, uint32_t table = 0) const {
    const Symbol symbol = glance(lookup + table * kQuickEntries);
    if (!symbol.is_subtable()) return symbol;
    return {lookup[symbol.packed | (window() >> (32 - kLongestCode)) % kSubtableEntries]};
  }

  // Both are of the symbol that comes next.
  GS_INLINE uint32_t extra_bits(Symbol symbol) const { return extra_bits_of(symbol, window()); }
  GS_INLINE int value(Symbol symbol) const { return value_of(symbol, window()); }

  GS_INLINE void skip(uint32_t count) { jump_to(bit_ + count); }

  // It always loads, because a branch would take a lone thread longer.
  GS_INLINE void jump_to(uint32_t bit) {
    bit_ = bit;
    high_ = load_at_once(words_ + bit / 32);
    low_ = load_at_once(words_ + bit / 32 + 1);
  }

 private:
  const uint32_t* words_;
  uint32_t bit_ = 0;
  uint32_t high_ = 0;
  uint32_t low_ = 0;
};

// For an AC symbol: it starts a run of blocks with no further new coefficient, or is invalid.
constexpr bool ends_band(Symbol symbol) { return symbol.advance() >= kBlockSamples; }

}  // namespace gs::jpeg
