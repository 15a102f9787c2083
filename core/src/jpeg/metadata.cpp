#include "jpeg/metadata.hpp"

#include <algorithm>
#include <numeric>

namespace gs::jpeg {
namespace {

using namespace std::string_view_literals;

int orientation_in(Bytes tiff) {
  constexpr size_t kOrientationTag = 0x0112;
  constexpr size_t kEntryBytes = 12;
  const auto number = [&](size_t offset, size_t bytes) {
    size_t value = 0;
    if (offset + bytes > tiff.size()) return value;
    for (size_t i = 0; i < bytes; ++i)
      value = value << 8 | tiff[offset + (tiff[0] == 'M' ? i : bytes - 1 - i)];
    return value;
  };
  const size_t directory = number(4, 4);
  for (size_t index = 0; index < number(directory, 2); ++index) {
    const size_t entry = directory + 2 + index * kEntryBytes;
    if (number(entry, 2) != kOrientationTag) continue;
    const size_t value = number(entry + 8, 2);
    return value >= 1 && value <= 8 ? static_cast<int>(value) : 1;
  }
  return 1;
}

// Each part starts with its number, from 1, and the count of all.
std::vector<Bytes> in_order(std::vector<Bytes> parts) {
  std::ranges::sort(parts, {}, [](Bytes part) { return part[0]; });
  for (size_t index = 0; index < parts.size(); ++index) {
    if (parts[index][0] != index + 1 || parts[index][1] != parts.size()) return {};
    parts[index] = parts[index].subspan(2);
  }
  return parts;
}

}  // namespace

size_t Metadata::icc_bytes() const {
  return std::transform_reduce(icc_parts.begin(), icc_parts.end(), size_t{0}, std::plus(),
                               [](Bytes part) { return part.size(); });
}

Metadata read_metadata(Bytes file) {
  Metadata metadata;
  std::vector<Bytes> icc_parts;
  Segments segments(file);
  for (auto segment = segments.next(); segment && segment->marker != marker::kStartOfScan;
       segment = segments.next()) {
    if (const auto jfif = segment->application(0, "JFIF\0"sv); jfif && jfif->size() >= 7) {
      Fields densities(jfif->subspan(3));
      metadata.density_x = densities.word();
      metadata.density_y = densities.word();
    }
    if (const auto exif = segment->application(1, "Exif\0\0"sv); exif && metadata.exif.empty())
      metadata.exif = *exif;
    if (const auto part = segment->application(2, "ICC_PROFILE\0"sv); part && part->size() >= 2)
      icc_parts.push_back(*part);
  }
  metadata.orientation = orientation_in(metadata.exif);
  metadata.icc_parts = in_order(std::move(icc_parts));
  return metadata;
}

}  // namespace gs::jpeg
