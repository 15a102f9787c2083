#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "device/thread_resources.hpp"
#include "subtitles/cue_source.hpp"
#include "timing/moment.hpp"

namespace gpuscale::cli {

// Draws subtitles on scaled frames, where those lie, at each rung's own size and depth.
class SubtitleBurner {
 public:
  // As for CueSource. What is referred to must outlive the burner.
  SubtitleBurner(Input& input, const std::string& name, ThreadResources& resources, Warn warn);

  [[nodiscard]] std::optional<int> track() const { return source_.track(); }

  // For the packets of any track.
  void watch(const AVPacket& packet);

  // For moments in order. The work is queued on the resources' stream.
  void burn(Moment& moment);

 private:
  // What is shown on one rung, in that rung's colours.
  struct Layer {
    std::unique_ptr<SubtitleRenderer> renderer;
    std::optional<Buffer> memory;  // with room for a whole frame, from the first subtitle on
    gpuscale_frame pixels{};
    gpuscale_image image{};
    std::optional<Box> place;
  };

  void add_layer(const AVFrame& frame);
  void show(const Overlay& overlay, const gpuscale_image& under, Layer& layer);

  const Input& input_;
  ThreadResources& resources_;
  Warn warn_;
  CueSource source_;
  std::deque<Layer> layers_;  // by rung
};

}  // namespace gpuscale::cli
