// The segments before a sequential file's coded data, in libjpeg's order and spelling.
#pragma once

#include "jpeg/encode/encoder.hpp"
#include "jpeg/huffman_tables.hpp"

namespace gs::jpeg::encode {

// An empty one is left out. Throws for one that a JPEG cannot hold.
std::vector<uint8_t> metadata_segments(Bytes exif, Bytes xmp, Bytes icc_profile);

using HuffmanTables = std::array<HuffmanTable, kHuffmanTables>;

HuffmanTables standard_huffman_tables();

std::vector<uint8_t> make_header(const Job& job, const HuffmanTables& tables);

// Without the symbols that the Huffman tables list.
size_t header_bytes(const Job& job);

}  // namespace gs::jpeg::encode
