// Replaces each run's symbols by their codes.
#pragma once

#include "jpeg/encode/steps/symbols.hpp"

namespace gs::jpeg::encode {

// Adds bits to words that start as zeros, beside other threads.
class BitWriter {
 public:
  GS_INLINE BitWriter(uint32_t* words, uint32_t bit) : word_(words + bit / 32), count_(bit % 32) {}

  // A code as pack_code() makes it.
  GS_INLINE void put(uint32_t code) {
    held_ = held_ << code % 32 | code >> 5;
    count_ += code % 32;
    if (count_ < 32) return;
    count_ -= 32;
    set_bits(*word_++, static_cast<uint32_t>(held_ >> count_));
  }

  GS_INLINE void finish() { set_bits(*word_, static_cast<uint32_t>(held_ << (32 - count_))); }

 private:
  uint32_t* word_;
  uint64_t held_ = 0;
  uint32_t count_;
};

// In each round a thread takes a few symbols, and a prefix sum over their lengths places them.
struct WriteBits {
  using Work = ScanWork;

  static constexpr uint32_t kRoundSymbols = kSymbolsAtOnce * kThreadBlockSize;

  // With three times 16 zeros before it.
  static constexpr uint32_t kMostSymbolBits = 4 * kLongestCode + 11;

  struct Shared {
    Codes codes;
    uint32_t starts[kThreadBlockSize];
    uint32_t words[kRoundSymbols * kMostSymbolBits / 32 + 1 + kReadAheadWords];
  };

  static constexpr uint32_t thread_blocks(const Work& scan) { return scan.runs(); }

  template <class ThreadBlock>
  static GS_INLINE void run(ThreadBlock& thread_block, Shared& shared, const Work scan,
                            uint32_t rank) {
    const uint32_t count = scan.run_symbols[rank];
    const uint32_t* const symbols = scan.symbols_of(rank, count);
    copy_together(thread_block, &shared.codes, scan.codes, sizeof(Codes));
    uint32_t bits = 0;
    for (uint32_t first = 0; first < count; first += kRoundSymbols) {
      const bool ends_scan = rank + 1 == scan.runs() && count - first <= kRoundSymbols;
      bits += write_round(thread_block, shared, symbols + first, count - first, ends_scan,
                          scan.words_of(rank) + bits / 32, bits % 32);
    }
    thread_block.each([&](uint32_t thread) {
      if (thread == 0) scan.run_bits[rank] = bits;
    });
  }

 private:
  using Share = Words<kSymbolsAtOnce>;

  // Calls use(code) for each of a thread's symbols.
  template <class Use>
  static GS_INLINE void each_code(const Codes& codes, const Share& share, Use use) {
    GS_UNROLL
    for (const uint32_t packed : share.at) {
      const ListedSymbol symbol{packed};
      GS_DO_NOT_UNROLL
      for (uint32_t left = symbol.sixteens(); left != 0; --left)
        use(codes.entries[symbol.entry_of_sixteen()]);
      use(codes.entries[symbol.entry()] | symbol.value_bits() << 5);
    }
  }

  // Goes on after the first `taken` bits of `to`, and returns how many it adds.
  template <class ThreadBlock>
  static GS_INLINE uint32_t write_round(ThreadBlock& thread_block, Shared& shared,
                                        const uint32_t* symbols, uint32_t count, bool ends_scan,
                                        uint32_t* to, uint32_t taken) {
    PerThread<Share> shares;
    thread_block.each([&](uint32_t thread) {
      uint32_t bits = 0;
      if (thread * kSymbolsAtOnce < count) {
        shares[thread] = load_aligned<kSymbolsAtOnce>(symbols + thread * kSymbolsAtOnce);
        each_code(shared.codes, shares[thread], [&](uint32_t code) { bits += code % 32; });
      }
      shared.starts[thread] = bits;
    });
    const uint32_t total = thread_block.sum_before(shared.starts);
    const uint32_t words = (taken + total) / 32 + kReadAheadWords;
    thread_block.each([&](uint32_t thread) {
      for (uint32_t word = thread; word < words; word += kThreadBlockSize)
        shared.words[word] = word == 0 && taken != 0 ? *to : 0;
    });
    thread_block.each([&](uint32_t thread) {
      if (thread * kSymbolsAtOnce >= count) return;
      BitWriter writer(shared.words, taken + shared.starts[thread]);
      each_code(shared.codes, shares[thread], [&](uint32_t code) { writer.put(code); });
      if (ends_scan && (thread + 1) * kSymbolsAtOnce == count)
        writer.put(pack_code(0x7F, 7, 0));  // to fill the last byte
      writer.finish();
    });
    thread_block.each([&](uint32_t thread) {
      for (uint32_t word = thread; word < words; word += kThreadBlockSize)
        to[word] = shared.words[word];
    });
    return total;
  }
};

}  // namespace gs::jpeg::encode
