// What the steps of an encode work on. Plain data, shared with the kernels.
#pragma once

#include "jpeg/steps/machine.hpp"

namespace gs::jpeg::encode {

// Luma's blocks in an MCU. Each chroma component has one.
struct McuShape {
  uint32_t across = 1;
  uint32_t down = 1;
  uint32_t components = 3;

  constexpr uint32_t luma_blocks() const { return across * down; }
  constexpr uint32_t blocks() const { return luma_blocks() + components - 1; }
};

// One picture, from packed RGB to its components. Their rows are filled to whole MCUs.
struct RgbWork {
  PlaneView source;
  int pixel_bytes;
  int width;
  int height;
  McuShape mcu;
  PlaneView planes[3];
};

// For each coefficient in the order of coding, what to multiply the transform's result by.
struct alignas(16) Reciprocals {
  float at[kBlockSamples];
};

// An AC symbol's entry is at its own number, and a DC symbol's after all of those.
constexpr uint32_t kAcSymbols = 256;
constexpr uint32_t kDcSymbols = 16;
constexpr uint32_t kPairSymbols = kAcSymbols + kDcSymbols;

// In the file's order: luma's DC and AC, then chroma's.
constexpr uint32_t kHuffmanTables = 4;

constexpr uint32_t first_entry_of(uint32_t table) {
  return table / 2 * kPairSymbols + (table % 2 == 0 ? kAcSymbols : 0);
}

// A code, followed by room for the symbol's value; and in five bits the length of both.
constexpr uint32_t pack_code(uint32_t code, uint32_t length, uint32_t symbol) {
  return code << symbol % 16 << 5 | (length + symbol % 16);
}

struct alignas(16) Codes {
  uint32_t entries[2 * kPairSymbols];
  uint32_t listed_symbols[kHuffmanTables];
};

// As a DHT segment has it.
struct alignas(16) TableListing {
  uint8_t counts[kLongestCode];
  uint8_t symbols[kAcSymbols];
};

// What the host needs to finish the file.
struct alignas(16) Report {
  TableListing tables[kHuffmanTables];  // if they are optimised
  uint64_t data_end;
};

// A run's blocks are first coded on their own. Its thread block also transforms the MCU before
// them, for the DC values that theirs are predicted from.
constexpr uint32_t kLeadingBlocks = 6;
constexpr uint32_t kRunBlocks = kThreadBlockSize - kLeadingBlocks;

// A run's list of symbols is filled up to a multiple of this many.
constexpr uint32_t kSymbolsAtOnce = 8;

// Reading goes on this far past a run's last bit.
constexpr uint32_t kReadAheadWords = 6;

// The symbols lie at the end of these, and the bits replace them from the start. No coefficient
// makes more than one symbol or 27 bits, so the bits never catch up.
constexpr uint32_t words_for_run(uint32_t blocks) {
  return blocks * kBlockSamples + 2 * kSymbolsAtOnce;
}

// Where the coded data lies in a file.
struct Extent {
  uint64_t start;
  uint64_t end;
};

// The bus is quickest with whole lines of this many bytes.
constexpr uint32_t kLineBytes = 128;

struct ScanWork {
  uint32_t blocks;
  McuShape mcu;

  uint32_t* frequencies;  // as Codes::entries; null for the standard tables
  Codes* codes;

  uint32_t* words;        // [run]: its symbols, and then its bits, the first highest
  uint32_t* run_symbols;  // [run]
  uint32_t* run_bits;     // [run]
  uint32_t* run_bytes;    // [run]: with their stuffing

  uint8_t* draft;  // of the file, in device memory, and at the same place within a line
  Extent* extent;
  uint8_t* file;
  uint64_t capacity;
  uint64_t header_bytes;  // without the symbols that the tables list
  uint32_t senders;       // thread blocks
  Report* report;

  constexpr uint32_t runs() const { return ceil_div(blocks, kRunBlocks); }
  constexpr uint32_t tables() const { return mcu.components == 1 ? 2 : kHuffmanTables; }
  constexpr uint32_t* words_of(uint32_t run) const {
    return words + size_t{run} * words_for_run(kRunBlocks);
  }
  GS_INLINE uint32_t* symbols_of(uint32_t run, uint32_t count) const {
    return words_of(run) + words_for_run(lesser(blocks - run * kRunBlocks, kRunBlocks)) - count;
  }
};

struct Component {
  PlaneView plane;
  int width;
  int height;
  const Reciprocals* reciprocals;
  const Reciprocals* reciprocals_for_dc_alone;
};

// One picture, from its samples to its scan's symbols.
struct SamplesWork {
  Component components[3];
  uint32_t mcus_across;
  ScanWork scan;

  // If they are wanted instead: [block][coefficient], both in the order of coding.
  int16_t* coefficients;
};

}  // namespace gs::jpeg::encode
