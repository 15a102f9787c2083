// Turns a scan's Huffman tables into the lookup table that its decoder uses.
#pragma once

#include <algorithm>

#include "jpeg/segments.hpp"
#include "jpeg/steps/bands.hpp"

namespace gs::jpeg {

struct HuffmanTable {
  Bytes counts;   // of the codes of each length, from 1; empty if the table is not defined
  Bytes symbols;  // in the order of their codes

  bool operator==(const HuffmanTable& other) const {
    return std::ranges::equal(counts, other.counts) && std::ranges::equal(symbols, other.symbols);
  }
};

struct TablePair {
  HuffmanTable dc, ac;

  bool operator==(const TablePair&) const = default;
};

// Whether the tables are valid, and a HuffmanLookup has room for them.
bool fits_lookup(std::span<const TablePair> pairs);

// How much of a HuffmanLookup they use, from its start.
size_t lookup_bytes(std::span<const TablePair> pairs);

void fill_lookup(std::span<const TablePair> pairs, uint8_t* lookup);

// The same three for a progressive scan, which has one table for each component.
bool fits_band_lookup(std::span<const HuffmanTable> tables, const Band& band);
size_t band_lookup_bytes(std::span<const HuffmanTable> tables);
void fill_band_lookup(std::span<const HuffmanTable> tables, const Band& band, uint8_t* lookup);

}  // namespace gs::jpeg
