#include <cmath>
#include <cstring>
#include <deque>
#include <utility>

#include "subtitles/renderer.hpp"

namespace gpuscale::cli {
namespace {

// A palette's entry is BGRA in memory.
void draw(const AVSubtitleRect& part, const Box& box, AVFrame& sheet) {
  for (int y = 0; y < part.h; ++y) {
    uint8_t* pixel = sheet.data[0] + ptrdiff_t{part.y - box.top + y} * sheet.linesize[0] +
                     4 * (part.x - box.left);
    for (int x = 0; x < part.w; ++x, pixel += 4) {
      const uint8_t index = part.data[0][y * part.linesize[0] + x];
      if (index < part.nb_colors) std::memcpy(pixel, part.data[1] + 4 * index, 4);
    }
  }
}

class PictureRenderer final : public SubtitleRenderer {
 public:
  PictureRenderer(Screen source, Screen output) : source_(source), output_(output) {}

  void add(const Cue& cue) override { cues_.push_back(cue); }

  // Each cue takes the place of the one before.
  std::optional<Overlay> render(int64_t time) override {
    while (cues_.size() > 1 && cues_[1].start <= time) cues_.pop_front();
    const bool is_shown = !cues_.empty() && cues_[0].start <= time && time < cues_[0].end;
    const auto shown = is_shown ? cues_[0].subtitle : nullptr;
    if (std::exchange(shown_, shown) == shown) return std::nullopt;
    return is_shown ? overlay_of(cues_[0]) : Overlay();
  }

 private:
  [[nodiscard]] Overlay overlay_of(const Cue& cue) const {
    constexpr int kLargestCanvas = 8192;
    const std::span parts(cue.subtitle->rects, cue.subtitle->num_rects);
    Box box;
    for (const AVSubtitleRect* part : parts) {
      if (part->data[0] != nullptr) box = join(box, {part->x, part->y, part->w, part->h});
    }
    if (std::min(box.width, box.height) <= 0 || std::max(box.width, box.height) > kLargestCanvas)
      return {};
    Frame sheet = make_sheet(box);
    for (const AVSubtitleRect* part : parts) {
      if (part->data[0] != nullptr) draw(*part, box, *sheet);
    }
    return {std::move(sheet), place_of(box, canvas_of(cue))};
  }

  // A DVD's or a broadcast's is stretched as its video is. Any other has square pixels.
  [[nodiscard]] Screen canvas_of(const Cue& cue) const {
    constexpr int kWidestTelevision = 720;
    if (cue.canvas_width <= 0 || cue.canvas_height <= 0) return source_;
    const bool is_stretched =
        cue.canvas_width <= kWidestTelevision ||
        (cue.canvas_width == source_.width && cue.canvas_height == source_.height);
    return {cue.canvas_width, cue.canvas_height,
            is_stretched ? source_.shape() * cue.canvas_height / cue.canvas_width : 1};
  }

  // It keeps its shape and stays in view, even where the video has lost the bars that it lay in.
  [[nodiscard]] Box place_of(const Box& box, const Screen& canvas) const {
    double width = 1.0 * box.width * output_.width / canvas.width;
    double height =
        1.0 * box.height * output_.height / canvas.height * output_.shape() / canvas.shape();
    const double excess = std::max({width / output_.width, height / output_.height, 1.0});
    const auto span = [&](double length, double middle, int side) {
      const int count = std::clamp<int>(std::lround(length / excess), 1, side);
      return std::pair(std::clamp<int>(std::lround(middle * side - count / 2.0), 0, side - count),
                       count);
    };
    const auto [left, across] =
        span(width, (box.left + box.width / 2.0) / canvas.width, output_.width);
    const auto [top, down] =
        span(height, (box.top + box.height / 2.0) / canvas.height, output_.height);
    return {left, top, across, down};
  }

  Screen source_;
  Screen output_;
  std::deque<Cue> cues_;
  std::shared_ptr<const AVSubtitle> shown_;
};

}  // namespace

std::unique_ptr<SubtitleRenderer> make_picture_renderer(Screen source, Screen output) {
  return std::make_unique<PictureRenderer>(source, output);
}

}  // namespace gpuscale::cli
