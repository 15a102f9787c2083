#include "jpeg/huffman_tables.hpp"

#include "base/arithmetic.hpp"

namespace gs::jpeg {
namespace {

constexpr int kCodeSpace = 1 << kLongestCode;

// Codes are handed out in order of length. This is where those of up to `length` bits end, when
// all are padded to the longest.
int end_of_codes(const HuffmanTable& table, int length) {
  int end = 0;
  for (int bits = 1; bits <= length; ++bits) end += table.counts[bits - 1] << (kLongestCode - bits);
  return end;
}

int long_entries(const HuffmanTable& table) {
  return round_up(end_of_codes(table, kLongestCode), kSubtableEntries) -
         end_of_codes(table, kQuickBits);
}

int entries_used(std::span<const TablePair> pairs) {
  int entries = 0;
  for (const TablePair& pair : pairs)
    entries += 2 * kQuickEntries + long_entries(pair.dc) + long_entries(pair.ac);
  return entries;
}

// No code may be all ones.
bool is_valid(const HuffmanTable& table) {
  return !table.counts.empty() && end_of_codes(table, kLongestCode) < kCodeSpace;
}

Symbol dc_symbol(int length, int size) { return Symbol::of(length, size, 1); }

Symbol ac_symbol(int length, int run_and_size) {
  constexpr int kSixteenZeros = 0xF0;
  const int size = run_and_size % 16;
  const bool ends_block = size == 0 && run_and_size != kSixteenZeros;
  return Symbol::of(length, size, ends_block ? kBlockSamples : run_and_size / 16 + 1);
}

// A value that the band has no room for is left to libjpeg.
Symbol band_symbol(const Band& band, int length, int run_and_size) {
  if (band.is_dc()) return dc_symbol(length, run_and_size);
  const uint32_t size = run_and_size % 16;
  const int run = run_and_size / 16;
  if (size > (band.refines ? 1 : 15 - band.low_bit)) return Symbol::invalid();
  return size == 0 && run < 15 ? Symbol::of(length, run, kBlockSamples)
                               : ac_symbol(length, run_and_size);
}

bool has_dc_sizes(const HuffmanTable& table) {
  return std::ranges::all_of(table.symbols, [](int size) { return size < 16; });
}

// Returns the end of the subtables that it has made, from `first_long` on.
int fill_table(const HuffmanTable& table, const auto& symbol_of, uint16_t* entries, int first_quick,
               int first_long) {
  uint16_t* quick = entries + first_quick;
  uint16_t* slow = entries + first_long;
  const uint8_t* symbol = table.symbols.data();
  for (int length = 1; length <= kLongestCode; ++length) {
    for (int code = 0; code < table.counts[length - 1]; ++code, ++symbol) {
      if (length <= kQuickBits) {
        quick = std::fill_n(quick, 1 << (kQuickBits - length), symbol_of(length, *symbol).packed);
      } else {
        slow = std::fill_n(slow, 1 << (kLongestCode - length), symbol_of(length, *symbol).packed);
      }
    }
  }
  const int end = first_long + long_entries(table);
  for (int entry = first_long; entry < end; entry += kSubtableEntries)
    *quick++ = Symbol::subtable_at(entry).packed;
  std::fill(quick, entries + first_quick + kQuickEntries, Symbol::invalid().packed);
  std::fill(slow, entries + end, Symbol::invalid().packed);
  return end;
}

}  // namespace

bool fits_lookup(std::span<const TablePair> pairs) {
  const auto is_usable = [](const TablePair& pair) {
    return is_valid(pair.dc) && is_valid(pair.ac) && has_dc_sizes(pair.dc);
  };
  return std::ranges::all_of(pairs, is_usable) && entries_used(pairs) <= kLookupEntries;
}

size_t lookup_bytes(std::span<const TablePair> pairs) {
  return entries_used(pairs) * sizeof(uint16_t);
}

void fill_lookup(std::span<const TablePair> pairs, uint8_t* lookup) {
  auto* entries = reinterpret_cast<uint16_t*>(lookup);
  int quick = 0;
  int slow = static_cast<int>(pairs.size()) * 2 * kQuickEntries;
  for (const TablePair& pair : pairs) {
    slow = fill_table(pair.dc, dc_symbol, entries, quick, slow);
    slow = fill_table(pair.ac, ac_symbol, entries, quick + kQuickEntries, slow);
    quick += 2 * kQuickEntries;
  }
}

bool fits_band_lookup(std::span<const HuffmanTable> tables, const Band& band) {
  const auto is_usable = [&](const HuffmanTable& table) {
    return is_valid(table) && (!band.is_dc() || has_dc_sizes(table));
  };
  return std::ranges::all_of(tables, is_usable) &&
         band_lookup_bytes(tables) <= sizeof(HuffmanLookup);
}

size_t band_lookup_bytes(std::span<const HuffmanTable> tables) {
  size_t entries = 0;
  for (const HuffmanTable& table : tables) entries += kQuickEntries + long_entries(table);
  return entries * sizeof(uint16_t);
}

void fill_band_lookup(std::span<const HuffmanTable> tables, const Band& band, uint8_t* lookup) {
  const auto symbol_of = [&](int length, int symbol) { return band_symbol(band, length, symbol); };
  int slow = static_cast<int>(tables.size()) * kQuickEntries;
  for (int index = 0; index < std::ssize(tables); ++index) {
    slow = fill_table(tables[index], symbol_of, reinterpret_cast<uint16_t*>(lookup),
                      index * kQuickEntries, slow);
  }
}

}  // namespace gs::jpeg
