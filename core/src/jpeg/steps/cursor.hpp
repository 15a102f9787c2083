// Reads Huffman symbols from any bit of a scan.
#pragma once

#include "jpeg/steps/machine.hpp"

namespace gs::jpeg {

// A cursor reads this far past a scan's last byte.
constexpr uint32_t kReadAheadBytes = 32;

// All that a decoder must know to go on from a boundary. It is never 0.
constexpr uint32_t pack_state(uint32_t bits_past, uint32_t coefficient, uint32_t phase) {
  return 1U << 31 | phase << 16 | coefficient << 8 | bits_past;
}

constexpr uint32_t kStartState = pack_state(0, 0, 0);

// The bits after the code of the symbol that starts the window.
GS_INLINE uint32_t extra_bits_of(Symbol symbol, uint32_t window) {
  return window >> (32 - symbol.bits()) & ((1U << symbol.value_bits()) - 1);
}

// T.81 F.2.2.1: a first bit of 0 makes the value negative.
GS_INLINE int value_of(Symbol symbol, uint32_t window) {
  const uint32_t mask = (1U << symbol.value_bits()) - 1;
  const uint32_t bits = extra_bits_of(symbol, window);
  return static_cast<int>(bits > mask / 2 ? bits : bits - mask);
}

class Cursor {
 public:
  GS_INLINE Cursor(const ScanWork& scan, const HuffmanLookup& lookup, uint32_t boundary_bit,
                   uint32_t state)
      : entries_(lookup.entries),
        words_(scan.words),
        dc_tables_(scan.table_pairs * 2 * kTableBytes),
        last_shift_(2 * scan.phases - 2),
        bit_(boundary_bit + (state & 0xFF)),
        coefficient_(state >> 8 & 0xFF),
        shift_(2 * (state >> 16 & 0xFF)),
        held_{words_[bit_ / 32], words_[bit_ / 32 + 1], words_[bit_ / 32 + 2]},
        table_(dc_table_at(shift_) + (coefficient_ == 0 ? 0 : kTableBytes)) {}

  GS_INLINE uint32_t bit() const { return bit_; }
  GS_INLINE uint32_t coefficient() const { return coefficient_; }  // the next; 0 is the DC
  GS_INLINE uint32_t blocks() const { return blocks_; }            // that it has finished

  GS_INLINE uint32_t state_at(uint32_t boundary_bit) const {
    return pack_state(bit_ - boundary_bit, coefficient_, shift_ / 2);
  }

  // The next 32 bits.
  GS_INLINE uint32_t window() const { return shift_in(held_[0], held_[1], bit_); }

  GS_INLINE Symbol next() {
    Symbol symbol = entry_at(table_ | (window() >> (31 - kQuickBits) & (kTableBytes - 2)));
    // Worked out during the look-up, so that only a choice lies between it and the next.
    const uint32_t next_shift = shift_ == last_shift_ ? 0 : shift_ + 2;
    const uint32_t next_dc_table = settled(dc_table_at(next_shift));
    table_ = settled(table_ | kTableBytes);
    if (symbol.is_subtable())
      symbol = entry_at(2 * (symbol.packed | (window() >> (32 - kLongestCode)) % kSubtableEntries));
    move_to(bit_ + symbol.bits());

    coefficient_ += symbol.advance();
    if (coefficient_ >= kBlockSamples) {
      table_ = next_dc_table;
      shift_ = next_shift;
      coefficient_ = 0;
      ++blocks_;
    }
    return symbol;
  }

  // The threads of a warp would otherwise wait for each other's loads, one after another.
  GS_INLINE void prefetch_to(uint32_t end_bit) const {
    constexpr uint32_t kSectorWords = 8;
    constexpr uint32_t kSectors = 4;
    uint32_t loaded = 0;
    GS_UNROLL
    for (uint32_t sector = 1; sector <= kSectors; ++sector)
      loaded ^= words_[lesser(bit_ / 32 + sector * kSectorWords, end_bit / 32) + 2];
    keep_loads(loaded);
  }

  // Stops at the first symbol that starts at `end_bit` or later.
  GS_INLINE void skim_to(uint32_t end_bit) {
    prefetch_to(end_bit);
    while (bit_ < end_bit) next();
  }

 private:
  static constexpr uint32_t kTableBytes = kQuickEntries * sizeof(uint16_t);

  GS_INLINE uint32_t dc_table_at(uint32_t shift) const {
    return dc_tables_ >> shift & 3 * 2 * kTableBytes;
  }

  GS_INLINE Symbol entry_at(uint32_t offset) const {
    return {settled(
        *reinterpret_cast<const uint16_t*>(reinterpret_cast<const char*>(entries_) + offset))};
  }

  GS_INLINE void move_to(uint32_t bit) {
    move_up_if((bit ^ bit_) & 32, held_, words_ + 2 + bit / 32);
    bit_ = bit;
  }

  const uint16_t* entries_;
  const uint32_t* words_;
  uint32_t dc_tables_;  // two bits for each phase, placed so that they make an offset in bytes
  uint32_t last_shift_;

  uint32_t bit_;
  uint32_t coefficient_;
  uint32_t shift_;  // twice the phase
  // NOLINTNEXTLINE(modernize-use-default-member-init): depends on the constructor's arguments
  uint32_t held_[3];  // the word with the next bit, and two more
  uint32_t table_;    // its offset in bytes
  uint32_t blocks_ = 0;
};

}  // namespace gs::jpeg
