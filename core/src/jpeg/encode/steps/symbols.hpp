// Turns blocks into lists of Huffman symbols (ITU-T T.81, F.1.2), and counts those.
#pragma once

#include "jpeg/encode/steps/dct.hpp"

namespace gs::jpeg::encode {

struct ListedSymbol {
  static constexpr uint32_t kSixteenZeros = 0xF0;

  // Fills a list up. A sequential scan has no such symbol, so its code has no bits.
  static constexpr uint32_t kNothing = 0x10;

  uint32_t packed;

  static constexpr ListedSymbol of(uint32_t entry, uint32_t value_bits, uint32_t sixteens) {
    return {entry | value_bits << 10 | sixteens << 30};
  }

  constexpr uint32_t entry() const { return packed & 0x3FF; }  // in Codes
  constexpr uint32_t value_bits() const { return packed >> 10 & 0x7FF; }

  // How many times 16 zeros come before it, and their entry.
  constexpr uint32_t sixteens() const { return packed >> 30; }
  constexpr uint32_t entry_of_sixteen() const {
    return (entry() < kPairSymbols ? 0 : kPairSymbols) + kSixteenZeros;
  }
};

// A thread transforms one block, and notes what is not zero in it. Blocks differ too much for a
// thread to go on with its own, so the notes are then shared out evenly to become symbols.
struct ListSymbols {
  using Work = SamplesWork;

  static constexpr int kLeastResident = 3;

  // Half of the blocks always fit.
  static constexpr uint32_t kMostNotes = kThreadBlockSize / 2 * kBlockSamples;

  struct Shared {
    uint32_t notes[kMostNotes];
    uint32_t starts[kThreadBlockSize];
    uint32_t dc[kThreadBlockSize];
    uint32_t frequencies[2 * kPairSymbols];
  };

  static constexpr uint32_t thread_blocks(const Work& picture) { return picture.scan.runs(); }

  template <class ThreadBlock>
  static GS_INLINE void run(ThreadBlock& thread_block, Shared& shared, const Work& picture,
                            uint32_t rank) {
    const ScanWork& scan = picture.scan;
    const auto block_of = [&](uint32_t thread) {
      return rank * kRunBlocks + thread - kLeadingBlocks;
    };
    const auto is_in_run = [&](uint32_t thread) {
      return thread >= kLeadingBlocks && block_of(thread) < scan.blocks;
    };
    PerThread<Quantised> blocks;
    thread_block.each([&](uint32_t thread) {
      transform_block(picture, lesser(block_of(thread), scan.blocks - 1), blocks[thread]);
      shared.dc[thread] = block_of(thread) < scan.blocks ? blocks[thread].at[0] : Quantised::kZero;
      shared.starts[thread] = is_in_run(thread) ? count_notes(blocks[thread]) : 0;
      each_entry(thread, [&](uint32_t entry) { shared.frequencies[entry] = 0; });
      if (picture.coefficients != nullptr && is_in_run(thread))
        store(blocks[thread], picture.coefficients + size_t{block_of(thread)} * kBlockSamples);
    });
    if (picture.coefficients != nullptr) return;

    const uint32_t total = thread_block.sum_before(shared.starts);
    const uint32_t listed = round_up(total, kSymbolsAtOnce);
    uint32_t* const symbols = scan.symbols_of(rank, listed);
    const uint32_t at_once = total <= kMostNotes ? kThreadBlockSize : kThreadBlockSize / 2;
    GS_DO_NOT_UNROLL
    for (uint32_t first = 0; first < kThreadBlockSize; first += at_once) {
      const uint32_t start = shared.starts[first];
      const uint32_t end = first + at_once < kThreadBlockSize ? shared.starts[at_once] : total;
      thread_block.each([&](uint32_t thread) {
        if (thread - first >= at_once || !is_in_run(thread)) return;
        const uint32_t place = block_of(thread) % scan.mcu.blocks();
        write_notes(blocks[thread], shared.dc[thread - distance_to_predictor(scan.mcu, place)],
                    place >= scan.mcu.luma_blocks(), shared.notes + shared.starts[thread] - start);
      });
      thread_block.each([&](uint32_t thread) {
        write_symbols(shared, thread, end - start, scan.frequencies != nullptr, symbols + start);
      });
    }
    thread_block.each([&](uint32_t thread) {
      if (thread == 0) scan.run_symbols[rank] = listed;
      if (total + thread < listed) symbols[total + thread] = ListedSymbol::kNothing;
      if (scan.frequencies == nullptr) return;
      each_entry(thread, [&](uint32_t entry) {
        if (shared.frequencies[entry] != 0)
          fetch_add(scan.frequencies[entry], shared.frequencies[entry]);
      });
    });
  }

 private:
  // A note is a quantised coefficient with its index, and this for chroma. The first and the last
  // of a block always have one.
  static constexpr uint32_t kIndexShift = 16;
  static constexpr uint32_t kChroma = kBlockSamples << kIndexShift;
  static constexpr uint32_t kLast = kBlockSamples - 1;

  static constexpr uint32_t index_of(uint32_t note) { return note >> kIndexShift & kLast; }

  static constexpr uint32_t distance_to_predictor(const McuShape& mcu, uint32_t place) {
    return place >= mcu.luma_blocks() ? mcu.blocks() : place == 0 ? mcu.components : 1;
  }

  template <class Use>
  static GS_INLINE void each_entry(uint32_t thread, Use use) {
    for (uint32_t entry = thread; entry < 2 * kPairSymbols; entry += kThreadBlockSize) use(entry);
  }

  static GS_INLINE void store(const Quantised& block, int16_t* to) {
    GS_UNROLL
    for (int first = 0; first < kBlockSamples; first += kBlockSide) {
      Words<kBlockSide / 2> pairs{};
      GS_UNROLL
      for (int i = 0; i < kBlockSide; ++i)
        pairs.at[i / 2] |= (Quantised::value_of(block.at[first + i]) & 0xFFFFU) << i % 2 * 16;
      store_aligned(to + first, pairs);
    }
  }

  static GS_INLINE uint32_t count_notes(const Quantised& block) {
    uint32_t count = 2;
    GS_UNROLL
    for (uint32_t index = 1; index < kLast; ++index) {
      if (block.at[index] != Quantised::kZero) ++count;
    }
    return count;
  }

  static GS_INLINE void write_notes(const Quantised& block, uint32_t predictor, bool is_chroma,
                                    uint32_t* to) {
    const uint32_t tag = is_chroma ? kChroma : 0;
    *to++ = block.at[0] - predictor + Quantised::kZero + tag;
    GS_UNROLL
    for (uint32_t index = 1; index <= kLast; ++index) {
      if (index == kLast || block.at[index] != Quantised::kZero)
        *to++ = block.at[index] + tag + (index << kIndexShift);
    }
  }

  static GS_INLINE ListedSymbol symbol_of(uint32_t note, uint32_t note_before) {
    const int value = Quantised::value_of(note);
    const bool is_dc = index_of(note) == 0;
    const uint32_t zeros = is_dc || value == 0 ? 0 : index_of(note) - index_of(note_before) - 1;
    const uint32_t size = width_of(value < 0 ? -value : value);
    const uint32_t pair = (note & kChroma) != 0 ? kPairSymbols : 0;
    return ListedSymbol::of(pair + (is_dc ? kAcSymbols : zeros % 16 * 16) + size,
                            (value + (value >> 31)) & ((1U << size) - 1), zeros / 16);
  }

  static GS_INLINE void write_symbols(Shared& shared, uint32_t thread, uint32_t count,
                                      bool should_count, uint32_t* to) {
    for (uint32_t index = thread; index < count; index += kThreadBlockSize) {
      const uint32_t note = shared.notes[index];
      const uint32_t before = shared.notes[index > 0 ? index - 1 : 0];
      const ListedSymbol symbol = symbol_of(note, before);
      to[index] = symbol.packed;
      if (!should_count) continue;
      fetch_add(shared.frequencies[symbol.entry()], 1);
      if (symbol.sixteens() != 0)
        fetch_add(shared.frequencies[symbol.entry_of_sixteen()], symbol.sixteens());
    }
  }
};

}  // namespace gs::jpeg::encode
