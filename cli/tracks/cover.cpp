#include "tracks/cover.hpp"

#include <algorithm>
#include <cstdint>

namespace gpuscale::cli {
namespace {

size_t big_endian(std::string_view digits) {
  size_t number = 0;
  for (const unsigned char digit : digits) number = number << 8 | digit;
  return number;
}

// Of the application segments, only JFIF's, ICC's and Adobe's bear on the pixels.
bool is_jpeg_metadata(std::string_view segment) {
  const auto marker = static_cast<uint8_t>(segment[1]);
  if (marker == 0xe2) return !segment.substr(4).starts_with("ICC_PROFILE");
  return marker > 0xe0 && marker != 0xee;
}

std::string plain_jpeg(std::string_view rest) {
  constexpr std::string_view kEnd = "\xff\xd9";
  std::string kept(rest.substr(0, 2));
  rest.remove_prefix(2);
  while (rest.size() >= 4 && rest[0] == '\xff') {
    // Coded data has no such bytes, and further pictures with their own EXIF may follow them.
    if (rest[1] == '\xda')
      return kept.append(rest.substr(0, std::min(rest.find(kEnd), rest.size()) + kEnd.size()));
    const size_t size = rest[1] == '\xff' ? 1 : 2 + big_endian(rest.substr(2, 2));
    if (size > rest.size()) break;
    if (size >= 4 && !is_jpeg_metadata(rest)) kept += rest.substr(0, size);
    rest.remove_prefix(size);
  }
  return "";
}

std::string plain_png(std::string_view rest) {
  constexpr size_t kSignatureBytes = 8;
  constexpr size_t kFramingBytes = 12;
  constexpr std::string_view kOfPixels =
      "IHDR PLTE IDAT IEND tRNS gAMA cHRM sRGB iCCP cICP sBIT pHYs";
  std::string kept(rest.substr(0, kSignatureBytes));
  rest.remove_prefix(kSignatureBytes);
  while (rest.size() >= kFramingBytes) {
    const size_t size = kFramingBytes + big_endian(rest.substr(0, 4));
    const std::string_view type = rest.substr(4, 4);
    if (size > rest.size()) break;
    if (kOfPixels.find(type) != std::string_view::npos) kept += rest.substr(0, size);
    if (type == "IEND") return kept;
    rest.remove_prefix(size);
  }
  return "";
}

}  // namespace

std::string without_picture_metadata(std::string_view file) {
  if (file.starts_with("\xff\xd8")) return plain_jpeg(file);
  return file.starts_with("\x89PNG\r\n\x1a\n") ? plain_png(file) : "";
}

}  // namespace gpuscale::cli
