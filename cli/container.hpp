#pragma once

#include <filesystem>

#include "av.hpp"

namespace gpuscale::cli {

// The type of file that an output's extension asks for.
class Container {
 public:
  // Throws UsageError if the extension names nothing that can be written.
  explicit Container(const std::filesystem::path& path);

  [[nodiscard]] const AVOutputFormat& muxer() const { return *muxer_; }
  [[nodiscard]] const AVCodec& video_encoder() const { return *video_encoder_; }
  [[nodiscard]] bool is_picture() const { return is_picture_; }
  [[nodiscard]] bool holds(AVCodecID codec) const;

  // Whether players will learn from the file that it is HDR.
  [[nodiscard]] bool can_tag_hdr() const;

 private:
  const AVOutputFormat* muxer_ = nullptr;
  const AVCodec* video_encoder_ = nullptr;
  bool is_picture_ = false;
};

}  // namespace gpuscale::cli
