#pragma once

#include <memory>
#include <optional>

#include "base/av.hpp"
#include "base/options.hpp"
#include "scale/flattener.hpp"
#include "write/container.hpp"
#include "write/encoder_options.hpp"

extern "C" {
#include "ffmpeg/scaler.h"
}

namespace gpuscale::cli {

// What is asked of every output, besides the core's options.
struct ScaleSettings {
  bool autorotate = true;
  bool enlarge = true;
  std::optional<Rgb> background;  // empty leaves it to the output's type
};

// How to make one output's frames. The first frame fixes their size, format and colour, because an
// encoder cannot follow a change.
struct OutputSpec {
  Container container;  // with the encoder that suits these frames
  Options options;
  GpuscaleAvTarget target{};
  AVPixelFormat layout = AV_PIX_FMT_NONE;
  std::optional<Rgb> background{};  // if the output has no alpha
  std::shared_ptr<AVBufferRef> nvenc_frames{};

  [[nodiscard]] int width() const { return target.image.width; }
  [[nodiscard]] int height() const { return target.image.height; }
};

// What a spec is made from.
struct OutputRequest {
  const Options& rung;
  const ScaleSettings& scaling;
  const Container& container;
  const EncoderSettings& encoder;
  const AVFrame& first;
};

// `stream_layout` is what software decodes the input to, so that a file comes out the same whether
// or not NVDEC decoded it. `cuda_device` may be null. Warns of what will be lost.
OutputSpec specify_output(const OutputRequest& request, AVPixelFormat stream_layout,
                          AVBufferRef* cuda_device, const Warn& warn);

// Whether the output is RGB at the frame's own size, with the frame's own tags believed.
bool only_converts_to_rgb(const OutputRequest& request);

}  // namespace gpuscale::cli
