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

class Cursor {
 public:
  GS_INLINE Cursor(const ScanWork& scan, const Codebook& codebook, uint32_t boundary_bit,
                   uint32_t state)
      : entries_(codebook.entries),
        words_(scan.words),
        table_pairs_(scan.table_pairs),
        phases_(scan.phases),
        bit_(boundary_bit + (state & 0xFF)),
        coefficient_(state >> 8 & 0xFF),
        phase_(state >> 16 & 0xFF),
        high_(words_[bit_ / 32]),
        low_(words_[bit_ / 32 + 1]),
        ahead_(words_[bit_ / 32 + 2]),
        ac_table_(dc_table_of(phase_) + kQuickEntries),
        table_(coefficient_ == 0 ? ac_table_ - kQuickEntries : ac_table_) {}

  GS_INLINE uint32_t bit() const { return bit_; }
  GS_INLINE uint32_t coefficient() const { return coefficient_; }  // the next; 0 is the DC
  GS_INLINE uint32_t blocks() const { return blocks_; }            // that it has finished

  GS_INLINE uint32_t state_at(uint32_t boundary_bit) const {
    return pack_state(bit_ - boundary_bit, coefficient_, phase_);
  }

  // The next 32 bits.
  GS_INLINE uint32_t window() const { return shift_in(high_, low_, bit_); }

  GS_INLINE Symbol next() {
    // Worked out first, so that only a choice lies between one look-up and the next.
    const uint32_t next_phase = phase_ + 1 == phases_ ? 0 : phase_ + 1;
    const uint32_t next_dc_table = dc_table_of(next_phase);

    Symbol symbol = entries_[table_ + (window() >> (32 - kQuickBits))];
    if (symbol.is_subtable())
      symbol = entries_[symbol.packed + (window() >> (32 - kLongestCode)) % kSubtableEntries];
    move_to(bit_ + symbol.bits());

    const uint32_t coefficient = coefficient_ + symbol.advance();
    const bool ends_block = coefficient >= kBlockSamples;
    table_ = ends_block ? next_dc_table : ac_table_;
    ac_table_ = ends_block ? next_dc_table + kQuickEntries : ac_table_;
    phase_ = ends_block ? next_phase : phase_;
    coefficient_ = ends_block ? 0 : coefficient;
    blocks_ += ends_block ? 1 : 0;
    return symbol;
  }

  // The threads of a warp would otherwise wait for each other's loads, one after another.
  GS_INLINE void prefetch_to(uint32_t end_bit) const {
    constexpr uint32_t kSectorWords = 8;
    const uint32_t end = lesser(end_bit / 32 + 3, bit_ / 32 + 5 * kSectorWords);
    for (uint32_t word = (bit_ / 32 | (kSectorWords - 1)) + 1; word < end; word += kSectorWords)
      prefetch(words_ + word);
  }

  // Stops at the first symbol that starts at `end_bit` or later.
  GS_INLINE void skim_to(uint32_t end_bit) {
    prefetch_to(end_bit);
    while (bit_ < end_bit) next();
  }

 private:
  GS_INLINE uint32_t dc_table_of(uint32_t phase) const {
    return (table_pairs_ >> 2 * phase & 3) * 2 * kQuickEntries;
  }

  GS_INLINE void move_to(uint32_t bit) {
    if (((bit ^ bit_) & 32) != 0) {
      high_ = low_;
      low_ = ahead_;
      ahead_ = words_[bit / 32 + 2];
    }
    bit_ = bit;
  }

  const Symbol* entries_;
  const uint32_t* words_;
  uint32_t table_pairs_;
  uint32_t phases_;

  uint32_t bit_;
  uint32_t coefficient_;
  uint32_t phase_;
  uint32_t high_;
  uint32_t low_;
  uint32_t ahead_;
  uint32_t ac_table_;
  uint32_t table_;
  uint32_t blocks_ = 0;
};

}  // namespace gs::jpeg
