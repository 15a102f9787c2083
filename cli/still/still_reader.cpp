#include "still/still_reader.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace gpuscale::cli {
namespace {

using namespace std::string_view_literals;

bool has_brand(std::string_view start, std::string_view brand) {
  if (start.size() < 12 || start.substr(4, 4) != "ftyp") return false;
  const size_t end = std::min<size_t>(start.size(), static_cast<uint8_t>(start[3]));
  for (size_t at = 8; at + 4 <= end; at += 4) {
    if (start.substr(at, 4) == brand) return true;
  }
  return false;
}

}  // namespace

OpenStill find_still_reader(std::string_view start) {
  if (start.starts_with("\x89PNG")) return open_png;
  if (start.starts_with("RIFF") && start.find("WEBP") == 8) return open_webp;
  for (const std::string_view mark : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}) {
    if (start.starts_with(mark)) return open_tiff;
  }
  if (start.starts_with("\xff\x0a") || start.starts_with("\0\0\0\x0cJXL "sv)) return open_jxl;
  if (is_icon(start)) return open_icon;
  if (has_brand(start, "avif") || has_brand(start, "avis")) return open_avif;
  const bool is_heif =
      has_brand(start, "heic") || has_brand(start, "heix") || has_brand(start, "mif1");
  return is_heif && !has_brand(start, "msf1") ? open_heif : nullptr;  // that is a film
}

void StillSource::fail(const std::string& cause) const {
  throw AvError(name + " is cut short or corrupt", cause, AVERROR_INVALIDDATA);
}

void StillSource::refuse(const std::string& feature) const {
  throw AvError("cannot read " + name, feature + " is not supported", AVERROR(ENOSYS));
}

void StillReader::set_size(int64_t width, int64_t height) {
  if (width <= 0 || height <= 0) source_.fail("it has no pixels");
  if (std::max(width, height) > GPUSCALE_MAX_SIDE) {
    throw AvError("cannot read " + source_.name + ": a picture of " + std::to_string(width) + 'x' +
                  std::to_string(height) + " is too large: a side may have " +
                  std::to_string(GPUSCALE_MAX_SIDE) + " pixels");
  }
  if (width * height <= int64_t{header_.width} * header_.height) return;
  header_.width = static_cast<int>(width);
  header_.height = static_cast<int>(height);
}

void StillReader::check_boxes_are_filled() {
  constexpr size_t kMostPadding = 64;
  const std::string_view file = source_.file.contents();
  const std::string_view written = file.substr(0, file.find_last_not_of('\0') + 1);
  if (file.size() - written.size() > kMostPadding && !written.ends_with("free"))
    source_.end_early("it ends in zeros, as an unfinished download does");
}

Frame StillReader::new_frame(FramePool& pool, AVPixelFormat layout, int64_t width,
                             int64_t height) const {
  // The limits were checked against the header.
  if (width <= 0 || height <= 0 || width * height > int64_t{header_.width} * header_.height)
    source_.fail("its picture has another size than its header says");
  Frame frame = pool.take(layout, static_cast<int>(width), static_cast<int>(height));
  if (source_.is_lenient) std::memset(frame->buf[0]->data, 0, frame->buf[0]->size);
  frame->color_range = AVCOL_RANGE_JPEG;
  return frame;
}

}  // namespace gpuscale::cli
