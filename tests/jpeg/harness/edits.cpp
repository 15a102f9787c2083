#include "jpeg/harness/edits.hpp"

#include <algorithm>
#include <stdexcept>

namespace gpuscale::test {
namespace {

File big_endian(size_t value) {
  return {static_cast<uint8_t>(value >> 8), static_cast<uint8_t>(value)};
}

}  // namespace

std::vector<Marker> markers_of(FileView file) {
  std::vector<Marker> markers;
  for (size_t at = 0; at + 1 < file.size(); ++at) {
    if (file[at] != 0xFF || file[at + 1] == 0 || file[at + 1] == 0xFF) continue;
    Marker marker{file[at + 1], at, at + 2};
    if (marker.code < kRst0 || marker.code > kEoi) marker.end += file[at + 2] * 256 + file[at + 3];
    markers.push_back(marker);
    at = marker.end - 1;
  }
  return markers;
}

Marker find_marker(FileView file, int code, int occurrence) {
  for (const Marker& marker : markers_of(file)) {
    if (marker.code == code && occurrence-- == 0) return marker;
  }
  throw std::invalid_argument("the file has no such marker");
}

size_t find_bytes(FileView file, const File& bytes) {
  return std::search(file.begin(), file.end(), bytes.begin(), bytes.end()) - file.begin();
}

File bytes_of(std::string_view text) { return {text.begin(), text.end()}; }

File join(std::initializer_list<File> parts) {
  File whole;
  for (const File& part : parts) whole.insert(whole.end(), part.begin(), part.end());
  return whole;
}

File segment(int code, const File& body) {
  return join({big_endian(0xFF00 + code), big_endian(body.size() + 2), body});
}

File tiff_with_orientation(int orientation, ByteOrder order) {
  const auto half = [&](size_t value) {
    File bytes = big_endian(value);
    if (order == ByteOrder::kLittle) std::ranges::reverse(bytes);
    return bytes;
  };
  const auto word = [&](size_t value) {
    return order == ByteOrder::kBig ? join({half(0), half(value)}) : join({half(value), half(0)});
  };
  const auto entry = [&](int tag, int value) {
    constexpr int kShortType = 3;
    return join({half(tag), half(kShortType), word(1), half(value), half(0)});
  };
  return join({bytes_of(order == ByteOrder::kBig ? "MM" : "II"), half(42), word(8), half(2),
               entry(0x0100, 5), entry(0x0112, orientation), word(0)});
}

File exif_segment(const File& tiff) {
  return segment(kApp0 + 1, join({bytes_of("Exif"), {0, 0}, tiff}));
}

File icc_segment(uint8_t number, uint8_t count, const File& part) {
  return segment(kApp0 + 2, join({bytes_of("ICC_PROFILE"), {0, number, count}, part}));
}

File cut(FileView file, size_t length) { return {file.begin(), file.begin() + length}; }

File replaced(FileView file, size_t start, size_t end, const File& bytes) {
  return join({cut(file, start), bytes, File(file.begin() + end, file.end())});
}

File inserted(FileView file, size_t place, const File& bytes) {
  return replaced(file, place, place, bytes);
}

File overwritten(FileView file, size_t place, const File& bytes) {
  return replaced(file, place, place + bytes.size(), bytes);
}

File without(File file, int code) {
  std::vector<Marker> markers = markers_of(file);
  std::ranges::reverse(markers);
  for (const Marker& marker : markers) {
    if (marker.code == code) file = replaced(file, marker.start, marker.end, {});
  }
  return file;
}

File claiming_size(FileView file, int width, int height) {
  return overwritten(file, find_marker(file, kSof0).start + 5,
                     join({big_endian(height), big_endian(width)}));
}

File claiming_twelve_bits(FileView file) {
  const size_t start = find_marker(file, kSof0).start;
  return overwritten(overwritten(file, start + 1, {kSof1}), start + 4, {12});
}

}  // namespace gpuscale::test
