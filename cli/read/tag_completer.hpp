#pragma once

#include <mutex>

#include "base/av.hpp"

namespace gpuscale::cli {

// Adds to decoded frames what only the container or the first frame said. Threads may share it.
class TagCompleter {
 public:
  explicit TagCompleter(const AVStream& stream)
      : stream_(copy_of(*stream.codecpar)), pixel_aspect_(stream.sample_aspect_ratio) {}

  void complete(AVFrame& frame);

 private:
  Parameters stream_;
  AVRational pixel_aspect_;
  std::once_flag first_frame_seen_;
  Frame first_hdr_metadata_ = make_frame();  // a frame without pixels
};

}  // namespace gpuscale::cli
