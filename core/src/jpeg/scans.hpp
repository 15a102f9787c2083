// Finds the scans of a JPEG, and the tables in force for each.
#pragma once

#include <array>

#include "jpeg/header.hpp"
#include "jpeg/huffman_tables.hpp"

namespace gs::jpeg {

using Quantiser = std::array<uint16_t, kBlockSamples>;  // row by row

struct ScanComponent {
  int index = 0;   // in Header::components
  int across = 1;  // its blocks in this scan's MCU
  int down = 1;
  int table_pair = 0;  // in Scan::table_pairs
  Quantiser quantiser{};
};

struct Scan {
  Bytes data;  // still stuffed; it may run on past the scan's end
  std::vector<ScanComponent> components;
  std::vector<TablePair> table_pairs;
  std::optional<Band> band;               // of a progressive scan, which has no pairs
  std::vector<HuffmanTable> band_tables;  // by component; none if it refines the DC
  int mcus_across = 0;
  int mcus_down = 0;
  int restart_interval = 0;  // in MCUs; 0 for none

  int mcu_blocks() const;
  int mcus() const { return mcus_across * mcus_down; }
  int interval_mcus() const { return restart_interval > 0 ? restart_interval : mcus(); }
};

// Empty unless the file is Huffman-coded, has every bit of every coefficient just once, and has
// nothing odd about it. libjpeg is the judge of all others.
std::vector<Scan> find_plain_scans(Bytes file, const Header& header);

}  // namespace gs::jpeg
