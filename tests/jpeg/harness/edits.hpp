// Takes well-formed JPEG files apart, and puts others together.
#pragma once

#include <initializer_list>
#include <string_view>

#include "jpeg/harness/file.hpp"

namespace gpuscale::test {

// T.81's names for the markers.
enum MarkerCode : uint8_t {
  kSof0 = 0xC0,
  kSof1 = 0xC1,
  kDht = 0xC4,
  kRst0 = 0xD0,
  kSoi = 0xD8,
  kEoi = 0xD9,
  kSos = 0xDA,
  kDqt = 0xDB,
  kDri = 0xDD,
  kApp0 = 0xE0,
  kCom = 0xFE,
};

struct Marker {
  int code;
  size_t start;
  size_t end;  // of its segment, without any coded data
};

std::vector<Marker> markers_of(FileView file);

// Counts from 0, and throws if there are too few.
Marker find_marker(FileView file, int code, int occurrence = 0);

// The file's size if they are not there.
size_t find_bytes(FileView file, const File& bytes);

File bytes_of(std::string_view text);
File join(std::initializer_list<File> parts);
File segment(int code, const File& body);

enum class ByteOrder { kLittle, kBig };

// The orientation is the second of two entries.
File tiff_with_orientation(int orientation, ByteOrder order);
File exif_segment(const File& tiff);
File icc_segment(uint8_t number, uint8_t count, const File& part);

File cut(FileView file, size_t length);
File replaced(FileView file, size_t start, size_t end, const File& bytes);
File inserted(FileView file, size_t place, const File& bytes);
File overwritten(FileView file, size_t place, const File& bytes);
File without(File file, int code);

// These change only what the frame header says.
File claiming_size(FileView file, int width, int height);
File claiming_twelve_bits(FileView file);

}  // namespace gpuscale::test
