// Turns blocks into Huffman symbols (ITU-T T.81, F.1.2), counts those, and codes them.
#pragma once

#include "jpeg/encode/steps/work.hpp"

namespace gs::jpeg::encode {

GS_INLINE int previous_dc(const ScanWork& scan, uint32_t block) {
  const uint32_t place = block % scan.mcu.blocks();
  const uint32_t back = place >= scan.mcu.luma_blocks() ? scan.mcu.blocks()
                        : place == 0                    ? scan.mcu.components
                                                        : 1;
  return block < back ? 0 : scan.coefficients[size_t{block - back} * kBlockSamples];
}

// Calls use(entry in Codes, the bits of its value) for each symbol.
template <class Use>
GS_INLINE void each_symbol(const ScanWork& scan, uint32_t block, Use use) {
  constexpr uint32_t kSixteenZeros = 0xF0;
  const uint32_t pair = block % scan.mcu.blocks() < scan.mcu.luma_blocks() ? 0 : kPairSymbols;
  const auto with_value = [&](uint32_t entry, int value) GS_INLINE_LAMBDA {
    const uint32_t size = width_of(value < 0 ? -value : value);
    use(entry + size, (value + (value >> 31)) & ((1U << size) - 1));
  };
  const auto stored =
      load_aligned<kBlockSamples / 2>(scan.coefficients + size_t{block} * kBlockSamples);
  with_value(pair + kAcSymbols, static_cast<int16_t>(stored.half(0)) - previous_dc(scan, block));

  uint32_t latest = 0;
  GS_UNROLL
  for (int index = 1; index < kBlockSamples; ++index) {
    const int value = static_cast<int16_t>(stored.half(index));
    if (value == 0) continue;
    uint32_t zeros = index - 1 - latest;
    latest = index;
    GS_DO_NOT_UNROLL
    for (; index > 16 && zeros >= 16; zeros -= 16) use(pair + kSixteenZeros, 0U);
    with_value(pair + 16 * zeros, value);
  }
  if (latest != kBlockSamples - 1) use(pair, 0U);
}

struct CountSymbols {
  using Work = ScanWork;
  struct Shared {
    uint32_t frequencies[2 * kPairSymbols];
  };

  static constexpr uint32_t thread_blocks(const Work& scan) {
    return scan.frequencies != nullptr ? scan.runs() : 0;
  }

  template <class ThreadBlock>
  static GS_INLINE void run(ThreadBlock& thread_block, Shared& shared, const Work scan,
                            uint32_t rank) {
    thread_block.each([&](uint32_t thread) {
      for (uint32_t entry = thread; entry < 2 * kPairSymbols; entry += kThreadBlockSize)
        shared.frequencies[entry] = 0;
    });
    thread_block.each([&](uint32_t thread) {
      const uint32_t block = rank * kThreadBlockSize + thread;
      if (block >= scan.blocks) return;
      each_symbol(scan, block, [&](uint32_t entry, uint32_t) GS_INLINE_LAMBDA {
        fetch_add(shared.frequencies[entry], 1);
      });
    });
    thread_block.each([&](uint32_t thread) {
      for (uint32_t entry = thread; entry < 2 * kPairSymbols; entry += kThreadBlockSize) {
        if (shared.frequencies[entry] != 0)
          fetch_add(scan.frequencies[entry], shared.frequencies[entry]);
      }
    });
  }
};

// Adds bits to words that start as zeros, beside other threads.
class BitWriter {
 public:
  GS_INLINE BitWriter(uint32_t* words, uint32_t bit) : word_(words + bit / 32), count_(bit % 32) {}

  // Fewer than 32.
  GS_INLINE void put(uint32_t bits, uint32_t count) {
    held_ = held_ << count | bits;
    count_ += count;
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

// A prefix sum over the blocks' lengths places each one in its run.
struct WriteBits {
  using Work = ScanWork;
  struct Shared {
    Codes codes;
    uint32_t starts[kThreadBlockSize];
  };

  static constexpr uint32_t thread_blocks(const Work& scan) { return scan.runs(); }

  template <class ThreadBlock>
  static GS_INLINE void run(ThreadBlock& thread_block, Shared& shared, const Work scan,
                            uint32_t rank) {
    const uint32_t first = rank * kThreadBlockSize;
    uint32_t* const words = scan.words_of(rank);
    copy_together(thread_block, &shared.codes, scan.codes, sizeof(Codes));
    thread_block.each([&](uint32_t thread) {
      uint32_t bits = 0;
      if (first + thread < scan.blocks)
        each_symbol(scan, first + thread, [&](uint32_t entry, uint32_t) GS_INLINE_LAMBDA {
          bits += shared.codes.entries[entry] % 32;
        });
      shared.starts[thread] = bits;
    });
    const uint32_t total = thread_block.sum_before(shared.starts);
    thread_block.each([&](uint32_t thread) {
      if (thread == 0) scan.run_bits[rank] = total;
      for (uint32_t word = thread; word < total / 32 + kSpareWords; word += kThreadBlockSize)
        words[word] = 0;
    });
    thread_block.each([&](uint32_t thread) {
      if (first + thread >= scan.blocks) return;
      BitWriter writer(words, shared.starts[thread]);
      each_symbol(scan, first + thread, [&](uint32_t entry, uint32_t value) GS_INLINE_LAMBDA {
        const uint32_t code = shared.codes.entries[entry];
        writer.put(code >> 5 | value, code % 32);
      });
      if (first + thread == scan.blocks - 1) writer.put(0x7F, 7);  // to fill the last byte
      writer.finish();
    });
  }
};

}  // namespace gs::jpeg::encode
