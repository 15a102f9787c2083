// Reads each type of still with its own library.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/av.hpp"
#include "device/frame_pool.hpp"
#include "still/still_file.hpp"

namespace gpuscale::cli {

struct StillHeader {
  const char* library = "";
  int width = 0;  // of the largest page
  int height = 0;
  AVPixelFormat layout = AV_PIX_FMT_NONE;  // near enough to tell its memory and its alpha
  int pages = 1;
  std::vector<int64_t> delays{};  // of an animation's frames, in milliseconds
  int play_count = 0;             // 0 is for ever
};

struct StillSource {
  StillFile file;
  std::string name;
  bool is_lenient = false;

  // For a fault after which some of the picture is left. It throws unless the source is lenient.
  std::function<void(const std::string&)> end_early;

  // For one after which all of it is there, if not all is right.
  Warn note_damage;

  [[noreturn]] void fail(const std::string& cause) const;
  [[noreturn]] void refuse(const std::string& feature) const;
};

class StillReader {
 public:
  StillReader(const StillReader&) = delete;
  StillReader& operator=(const StillReader&) = delete;
  virtual ~StillReader() = default;

  [[nodiscard]] const StillHeader& header() const { return header_; }

  // The next page or frame in host memory, with its colour description and its metadata.
  virtual Frame read(FramePool& pool, int threads) = 0;

 protected:
  explicit StillReader(StillSource source) : source_(std::move(source)) {}

  // Throws for a size that no frame can have.
  void set_size(int64_t width, int64_t height);

  // If the source is lenient it is blank, since a pool's memory holds an earlier picture.
  Frame new_frame(FramePool& pool, AVPixelFormat layout, int64_t width, int64_t height) const;

  // For HEIF and AVIF, whose decoders make a picture even of zeros.
  void check_boxes_are_filled();

  StillSource source_;
  StillHeader header_;
};

// Reads the header. Null for a file that is FFmpeg's after all.
using OpenStill = std::unique_ptr<StillReader> (*)(StillSource);

constexpr size_t kStillSignatureBytes = 64;

// Null unless the file's first bytes are those of a still. JPEG is the core's.
OpenStill find_still_reader(std::string_view start);

bool is_icon(std::string_view start);

std::unique_ptr<StillReader> open_avif(StillSource source);
std::unique_ptr<StillReader> open_heif(StillSource source);
std::unique_ptr<StillReader> open_icon(StillSource source);
std::unique_ptr<StillReader> open_jxl(StillSource source);
std::unique_ptr<StillReader> open_png(StillSource source);
std::unique_ptr<StillReader> open_tiff(StillSource source);
std::unique_ptr<StillReader> open_webp(StillSource source);

// For a JPEG in CMYK, of which the core's decoder makes RGB only by a formula.
std::unique_ptr<StillReader> open_cmyk_jpeg(StillSource source);

}  // namespace gpuscale::cli
