// Windows icons. FFmpeg's reader leaves out the mask that makes a bitmap's corners transparent.
#include <algorithm>

#include "still/description.hpp"
#include "still/still_reader.hpp"

namespace gpuscale::cli {
namespace {

constexpr size_t kListStart = 6;
constexpr size_t kEntryBytes = 16;

// Little-endian. Bytes that are not there count as zeros.
uint32_t number_at(std::string_view bytes, size_t at, size_t size) {
  uint32_t number = 0;
  for (size_t i = 0; i < size && at + i < bytes.size(); ++i)
    number |= uint32_t{static_cast<uint8_t>(bytes[at + i])} << 8 * i;
  return number;
}

bool is_png(std::string_view picture) { return picture.starts_with("\x89PNG"); }

// Its width and then its bits. The list has no room for a side above 255, and often no depth.
std::pair<uint32_t, uint32_t> rank_of(std::string_view picture) {
  if (is_png(picture)) return {number_at(picture, 18, 1) << 8 | number_at(picture, 19, 1), 32};
  return {number_at(picture, 4, 4), number_at(picture, 14, 2)};
}

// A palette, the colours and a mask of one bit, whose rows go upwards and fill whole words.
class BitmapReader final : public StillReader {
 public:
  explicit BitmapReader(StillSource source) : StillReader(std::move(source)) {
    const std::string_view file = source_.file.contents();
    header_.library = "gpuscale";
    header_.layout = AV_PIX_FMT_BGRA;
    set_size(number_at(file, 4, 4), number_at(file, 8, 4) / 2);
    bits_ = number_at(file, 14, 2);
    if (number_at(file, 16, 4) != 0 ||
        (bits_ != 1 && bits_ != 4 && bits_ != 8 && bits_ != 24 && bits_ != 32))
      source_.refuse("an icon's bitmap that is compressed or has " + std::to_string(bits_) +
                     " bits");
    const size_t stated_colours = number_at(file, 32, 4);
    const size_t colours = stated_colours == 0 && bits_ <= 8 ? 1U << bits_ : stated_colours;
    const size_t start = number_at(file, 0, 4);
    const size_t pixel_bytes = pitch(bits_) * header_.height;
    if (start + 4 * colours + pixel_bytes > file.size()) source_.fail("it ends within the picture");
    palette_ = file.substr(start, 4 * colours);
    pixels_ = file.substr(start + palette_.size(), pixel_bytes);
    mask_ = file.substr(start + palette_.size() + pixel_bytes);
  }

  Frame read(FramePool& pool, int /*threads*/) override {
    Frame frame = new_frame(pool, header_.layout, header_.width, header_.height);
    const bool has_own_alpha = has_alpha();
    for (int y = 0; y < frame->height; ++y) {
      auto* row = reinterpret_cast<uint32_t*>(frame->data[0] + ptrdiff_t{frame->linesize[0]} * y);
      for (int x = 0; x < frame->width; ++x) {
        const uint32_t value = value_at(pixels_, bits_, x, y);
        row[x] = bits_ <= 8 ? number_at(palette_, size_t{4} * value, 3) : value;
        if (!has_own_alpha && value_at(mask_, 1, x, y) == 0) row[x] |= 0xff000000;
      }
    }
    attach_colours(*frame, 0, 0, "");
    return frame;
  }

 private:
  [[nodiscard]] size_t pitch(size_t bits) const { return (header_.width * bits + 31) / 32 * 4; }

  [[nodiscard]] uint32_t value_at(std::string_view rows, size_t bits, size_t x, int y) const {
    const size_t at = pitch(bits) * (header_.height - 1 - y) + x * bits / 8;
    if (bits >= 8) return number_at(rows, at, bits / 8);
    return number_at(rows, at, 1) >> (8 - bits - x * bits % 8) & ((1U << bits) - 1);
  }

  // Older programs leave the fourth bytes empty.
  [[nodiscard]] bool has_alpha() const {
    for (size_t at = 3; bits_ == 32 && at < pixels_.size(); at += 4) {
      if (pixels_[at] != 0) return true;
    }
    return false;
  }

  size_t bits_ = 0;
  std::string_view palette_;
  std::string_view pixels_;
  std::string_view mask_;
};

}  // namespace

// An MP4 whose first box has 256 bytes starts with the same four.
bool is_icon(std::string_view start) {
  return start.size() >= kListStart + kEntryBytes && number_at(start, 0, 4) == 0x10000 &&
         number_at(start, 4, 2) != 0 && number_at(start, 10, 2) <= 1 &&
         number_at(start, 18, 4) >= kListStart + kEntryBytes * number_at(start, 4, 2);
}

std::unique_ptr<StillReader> open_icon(StillSource source) {
  const std::string_view file = source.file.contents();
  std::string_view best;
  for (size_t index = 0; index < number_at(file, 4, 2); ++index) {
    const size_t entry = kListStart + kEntryBytes * index;
    const size_t start = number_at(file, entry + 12, 4);
    const size_t size = number_at(file, entry + 8, 4);
    if (start + size > file.size()) source.fail("it is shorter than it declares");
    if (rank_of(file.substr(start)) > rank_of(best)) best = file.substr(start, size);
  }
  const bool holds_png = is_png(best);
  source.file = StillFile(std::string(best));
  return holds_png ? open_png(std::move(source))
                   : std::make_unique<BitmapReader>(std::move(source));
}

}  // namespace gpuscale::cli
