#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "av.hpp"

namespace gpuscale::cli {

// A file being demuxed. Its extension counts only where the content leaves the type in doubt.
class Input {
 public:
  explicit Input(const std::filesystem::path& path);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const AVStream& video() const { return *video_; }
  [[nodiscard]] std::vector<const AVStream*> audio() const;
  [[nodiscard]] AVRational frame_rate() const;

  // Adds what only the container knows about a decoded frame.
  void complete_tags(AVFrame& frame) const;

  // The next packet of any stream, with its time_base set; null at the end.
  Packet read();

 private:
  std::string name_;
  std::string failure_;
  File file_;
  Owned<AVFormatContext, avformat_close_input> context_;
  AVStream* video_ = nullptr;
};

}  // namespace gpuscale::cli
