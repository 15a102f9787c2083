// Turns decoded subtitles into pictures for one output.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>

#include "base/av.hpp"
#include "read/stream_map.hpp"

namespace gpuscale::cli {

// Times are on the output's timeline, in microseconds.
struct Cue {
  std::shared_ptr<const AVSubtitle> subtitle;
  int64_t start = 0;
  int64_t end = INT64_MAX;
  int canvas_width = 0;  // that its pictures are placed on; 0 if the stream does not say
  int canvas_height = 0;
};

struct Screen {
  int width = 0;
  int height = 0;
  double pixel_shape = 1;  // a pixel's width over its height

  [[nodiscard]] double shape() const { return pixel_shape * width / height; }
};

struct Box {
  int left = 0;
  int top = 0;
  int width = 0;
  int height = 0;
};

// The smallest that holds both. An empty one adds nothing.
inline Box join(const Box& one, const Box& other) {
  if (one.width <= 0 || one.height <= 0) return other;
  if (other.width <= 0 || other.height <= 0) return one;
  const int left = std::min(one.left, other.left);
  const int top = std::min(one.top, other.top);
  return {left, top, std::max(one.left + one.width, other.left + other.width) - left,
          std::max(one.top + one.height, other.top + other.height) - top};
}

// Transparent, in BGRA with straight alpha.
inline Frame make_sheet(const Box& box) {
  Frame sheet = make_frame(AV_PIX_FMT_BGRA, box.width, box.height);
  std::fill_n(sheet->data[0], static_cast<size_t>(sheet->linesize[0]) * box.height, 0);
  return sheet;
}

struct Overlay {
  Frame sheet;  // null if nothing is shown
  Box place;    // on the output, to which it is scaled
};

class SubtitleRenderer {
 public:
  SubtitleRenderer() = default;
  SubtitleRenderer(const SubtitleRenderer&) = delete;
  SubtitleRenderer& operator=(const SubtitleRenderer&) = delete;
  virtual ~SubtitleRenderer() = default;

  virtual void add(const Cue& cue) = 0;

  // Times must rise. Empty if it is the same as the last time.
  virtual std::optional<Overlay> render(int64_t time) = 0;
};

// `decoder` has the styles, and `streams` may have fonts attached.
std::unique_ptr<SubtitleRenderer> make_text_renderer(const AVCodecContext& decoder,
                                                     const StreamMap& streams, Screen source,
                                                     Screen output, Warn warn);
std::unique_ptr<SubtitleRenderer> make_picture_renderer(Screen source, Screen output);

}  // namespace gpuscale::cli
