// What the steps of a decode work on. Plain data, shared with the kernels.
#pragma once

#include <gpuscale/gpuscale.h>

#include <array>

#include "base/arithmetic.hpp"
#include "image/samples.hpp"

namespace gs::jpeg {

constexpr int kBlockSide = 8;
constexpr int kBlockSamples = kBlockSide * kBlockSide;
constexpr int kMaxMcuBlocks = 10;

// The place in a block, row by row, of each coefficient in the order of coding.
constexpr std::array<uint8_t, kBlockSamples> zigzag() {
  std::array<uint8_t, kBlockSamples> places{};
  int next = 0;
  for (int diagonal = 0; diagonal < 2 * kBlockSide - 1; ++diagonal) {
    for (int along = 0; along <= diagonal; ++along) {
      const int row = diagonal % 2 == 0 ? diagonal - along : along;
      const int column = diagonal - row;
      if (row < kBlockSide && column < kBlockSide) places[next++] = row * kBlockSide + column;
    }
  }
  return places;
}
constexpr auto kZigzag = zigzag();

// So that the place of a bit fits in 32 bits.
constexpr size_t kMaxScanBytes = 1 << 28;

// The threads that share one task.
constexpr int kThreadBlockSize = 256;

// ---- Huffman codes -----------------------------------------------------------------------------

constexpr int kLongestCode = 16;
constexpr int kQuickBits = 10;
constexpr int kQuickEntries = 1 << kQuickBits;
constexpr int kSubtableEntries = 1 << (kLongestCode - kQuickBits);
constexpr int kLookupEntries = 10 * kQuickEntries;

// What a code stands for; or, for the first bits of a long code, where to look up the others.
struct Symbol {
  uint32_t packed;  // in 16 bits

  static constexpr Symbol of(int code_bits, int value_bits, int advance) {
    return {static_cast<uint32_t>((code_bits + value_bits) | value_bits << 5 | advance << 9)};
  }
  static constexpr Symbol invalid() { return of(kLongestCode + 1, 0, kBlockSamples + 32); }
  static constexpr Symbol subtable_at(int entry) { return {static_cast<uint32_t>(entry)}; }

  constexpr uint32_t bits() const { return packed & 31U; }  // code and value together
  constexpr uint32_t value_bits() const { return packed >> 5 & 15U; }
  constexpr uint32_t advance() const { return packed >> 9; }  // in coefficients
  constexpr bool is_subtable() const { return bits() == 0; }

  // It holds for the bitwise or of several, too.
  constexpr bool is_invalid() const { return (advance() & 32) != 0; }
};

// A quick table for DC and one for AC from each pair of Huffman tables, then the subtables.
struct alignas(16) HuffmanLookup {
  uint16_t entries[kLookupEntries];  // of Symbol
};

// ---- Pieces ------------------------------------------------------------------------------------
//
// An interval is the data between two restart markers. Boundaries cut the unstuffed data into
// pieces: at regular distances, and where an interval starts. A node is one state in which a
// decoder may arrive at a boundary, and its link tells where decoding leads from there.

struct alignas(8) Boundary {
  uint32_t bit;
  uint32_t interval;
};

constexpr uint32_t kNodesPerBoundary = 16;

// The boundaries whose links one thread block holds at once.
constexpr uint32_t kTileBoundaries = 64;
constexpr uint32_t kTileNodes = kTileBoundaries * kNodesPerBoundary;

struct alignas(8) Link {
  // Set if the way leads into a new interval. The count is then from that interval's start.
  static constexpr uint32_t kRestarted = 1U << 31;

  uint32_t
      node;  // boundary * kNodesPerBoundary + slot; 0 if it is not known, as links lead forward
  uint32_t blocks;  // that end on the way

  constexpr Link then(Link next) const {
    return {next.node, next.blocks >= kRestarted ? next.blocks : blocks + next.blocks};
  }
};

// ---- Work --------------------------------------------------------------------------------------

// Of stuffed data: the bytes that stay, and the markers.
struct alignas(8) Tally {
  uint32_t bytes;
  uint32_t markers;

  constexpr Tally operator+(Tally other) const {
    return {bytes + other.bytes, markers + other.markers};
  }
};

// A sum of DC differences for each component of a scan. Like a coefficient, it wraps at 16 bits.
struct alignas(8) DcSums {
  uint64_t packed;

  constexpr uint32_t of(int component) const { return packed >> 16 * component & 0xFFFF; }

  constexpr DcSums operator+(DcSums other) const {
    constexpr uint64_t kTops = 0x8000'8000'8000'8000;
    return {((packed & ~kTops) + (other.packed & ~kTops)) ^ ((packed ^ other.packed) & kTops)};
  }
};

// Bytes, so that threads may set them at once.
struct Damage {
  uint8_t ends_early;
  uint8_t invalid_code;
  uint8_t wrong_marker;
  uint8_t needs_cpu;  // which has to decode it, and to say whether it is damaged
};

struct ScanCounts {
  uint32_t pieces;  // stays 0 if the scan has too few markers
  uint32_t guesses;
};

// Where a decode finds each block's DC.
struct DcTables {
  int16_t* in_mcu;     // [block]: the sum of the differences in its MCU so far
  DcSums* before_mcu;  // [mcu]: within its run of kThreadBlockSize MCUs
  DcSums* before_run;  // [run]
  uint32_t interval_mcus;
};

// The stuffed data lies in runs of this many bytes, with a run of zeros before it and after.
constexpr uint32_t kRunBytes = 16;

// The host adds an end marker, so that a file may lack its own.
constexpr uint32_t stuffed_runs(size_t bytes) { return ceil_div<size_t>(bytes + 2, kRunBytes); }

struct StuffedScan {
  const uint8_t* stuffed;
  uint32_t runs;
  uint32_t intervals;
  uint32_t piece_shift;  // log2 of a whole piece's bytes

  ScanCounts* counts;
  Tally* tallies;   // [kThreadBlockSize runs]
  uint32_t* words;  // the unstuffed data, first bit highest
  Boundary* boundaries;
  Damage* damage;

  constexpr uint32_t run_thread_blocks() const {
    return ceil_div<uint32_t>(runs, kThreadBlockSize);
  }
};

// A sequential one.
struct ScanWork : StuffedScan {
  const HuffmanLookup* lookup;
  uint32_t lookup_bytes;

  uint32_t mcus;
  uint32_t mcu_blocks;
  uint32_t components;   // two bits for each block of the MCU
  uint32_t table_pairs;  // likewise
  uint32_t phases;       // the blocks after which the table pairs repeat

  uint32_t max_boundaries;
  uint32_t guesses_per_boundary;

  uint32_t* states;    // [node]; 0 for a free slot
  Link* links;         // [node]
  uint32_t* guessed;   // the nodes that are still to be followed
  Link* crossings;     // [tile][slot of its first boundary]
  Link* tile_entries;  // [tile]: from the scan's start to the first true node there
  Link* entries;       // [boundary]: likewise

  int16_t* coefficients;  // [block][coefficient], both in the order of coding
  DcTables dc;

  constexpr uint32_t tiles() const { return ceil_div(max_boundaries, kTileBoundaries); }
  constexpr uint32_t mcu_runs() const { return ceil_div<uint32_t>(mcus, kThreadBlockSize); }
};

// One component, from coefficients to samples.
struct PlaneWork {
  const int16_t* coefficients;
  const uint16_t* quantiser;  // row by row
  DcTables dc;  // null for blocks from libjpeg, which are row by row and hold their own DC
  uint32_t mcus_across;
  uint32_t mcu_blocks;
  uint32_t first_block;  // of this component's, in the MCU
  uint32_t across;
  uint32_t down;
  int component;  // in its scan

  PlaneView plane;
  int width;
  int height;
};

enum class Upsampling : int { kNone, kSmoothAcross, kSmoothDown, kSmoothBoth, kRepeat };

struct SampledPlane {
  PlaneView view;  // each row starts at a multiple of 8, and is padded to one
  int width;
  int height;
  int across;
  int down;
  Upsampling upsampling;
};

// One picture, from its components to packed RGB.
struct ColourWork {
  SampledPlane planes[kMaxPlanes];
  int most_across;
  int most_down;
  gpuscale_jpeg_color colour;

  PlaneView output;
  int pixel_bytes;
  int width;
  int height;
};

// A plane that the host has decoded, to its place.
struct CopyWork {
  PlaneView from;
  PlaneView to;
  int row_bytes;
  int rows;
};

// One thread block's share of a step.
struct alignas(8) Task {
  uint32_t work;
  uint32_t rank;
};

struct StepParams {
  const void* works;
  const Task* tasks;
};

}  // namespace gs::jpeg
