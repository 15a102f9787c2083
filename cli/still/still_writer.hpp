// Writes each type of still with its own library.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/av.hpp"

namespace gpuscale::cli {

class SharedDevice;

// Each function throws UsageError for a value that does not suit.
struct StillSettings {
  int quality = 85;
  bool is_progressive = false;
  std::map<std::string, std::string> options;  // by FFmpeg's names, where it has them
  bool has_many_frames = false;                // or pages
  int play_count = 0;                          // 0 is for ever
  const SharedDevice* device = nullptr;        // for a writer that is to get a frame

  [[nodiscard]] double number(const std::string& name, double absent, double lowest,
                              double highest) const;
  [[nodiscard]] int choice(const std::string& name, int absent,
                           const std::map<std::string, int>& choices) const;
  [[nodiscard]] bool is_on(const std::string& name) const;
};

class StillWriter {
 public:
  StillWriter() = default;
  StillWriter(const StillWriter&) = delete;
  StillWriter& operator=(const StillWriter&) = delete;
  virtual ~StillWriter() = default;

  // A software frame in one of the type's layouts, with the metadata that is to be written.
  virtual void add(const AVFrame& frame) = 0;

  // The whole file. There must have been a frame.
  virtual std::string finish() = 0;
};

struct StillType {
  const char* library;
  std::vector<AVPixelFormat> layouts;
  std::vector<std::string_view> options;
  std::unique_ptr<StillWriter> (*make)(const StillSettings&);

  // Throws UsageError for an option that the type does not have.
  [[nodiscard]] std::unique_ptr<StillWriter> open(const StillSettings& settings) const;
};

template <class Writer>
std::unique_ptr<StillWriter> make_still_writer(const StillSettings& settings) {
  return std::make_unique<Writer>(settings);
}

const StillType& avif_type();
const StillType& jpeg_type();
const StillType& png_type();
const StillType& tiff_type();
const StillType& webp_type();

bool avif_has_play_count();

// Null for a codec whose pictures FFmpeg writes.
const StillType* find_still_type(AVCodecID codec);

// Of an animation's frame.
int64_t end_in_milliseconds(const AVFrame& frame);
int64_t start_in_milliseconds(const AVFrame& frame);

}  // namespace gpuscale::cli
