#pragma once

#include <filesystem>
#include <gpuscale/gpuscale.hpp>
#include <string>
#include <vector>

#include "av.hpp"
#include "damage_log.hpp"

namespace gpuscale::cli {

// A file being demuxed. Its extension counts only where the content leaves the type in doubt.
class Input {
 public:
  // Refuses a JPEG file whose header is damaged, or over the options' limit. `damage` must outlive
  // the input.
  Input(const std::filesystem::path& path, const Options& options, DamageLog& damage);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_jpeg_file() const { return is_jpeg_file_; }  // and not a stream
  [[nodiscard]] const AVStream& video() const { return *video_; }
  [[nodiscard]] std::vector<const AVStream*> audio() const;
  [[nodiscard]] AVRational frame_rate() const;

  // Adds what only the container knows about a decoded frame.
  void complete_tags(AVFrame& frame) const;

  // The next packet of any stream, with its time_base set; null at the end.
  Packet read();

 private:
  void open(const std::filesystem::path& path, const AVInputFormat* demuxer);
  void load_jpeg_file(const Options& options);

  std::string name_;
  std::string failure_;
  DamageLog& damage_;
  File file_;
  Owned<AVFormatContext, avformat_close_input> context_;
  AVStream* video_ = nullptr;
  bool is_jpeg_file_ = false;
  Packet jpeg_file_;  // until it is read
};

}  // namespace gpuscale::cli
