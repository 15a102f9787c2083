#pragma once

#include <memory>
#include <optional>

#include "base/av.hpp"
#include "base/metadata.hpp"
#include "base/options.hpp"
#include "still/picture_metadata.hpp"
#include "write/container.hpp"
#include "write/encoder_options.hpp"

extern "C" {
#include "ffmpeg/scaler.h"
}

namespace gpuscale::cli {

// What is asked of every output, besides the core's options.
struct ScaleSettings {
  bool autorotate = true;
  Metadata metadata = Metadata::kSafe;
};

// How to make one output's frames. The first frame fixes their size, format and colour, because an
// encoder cannot follow a change.
struct OutputSpec {
  Container container;  // with the encoder that suits these frames
  Options options;
  gpuscale_image source{};  // the first frame, without its profile
  GpuscaleAvTarget target{};
  AVPixelFormat layout = AV_PIX_FMT_NONE;
  bool divides_by_alpha = false;   // before it is scaled
  bool is_tagged_as_srgb = false;  // though it has a video's codes
  MetadataRules metadata{};
  std::shared_ptr<AVBufferRef> nvenc_frames{};
  EncoderSettings encoder{};
  std::string why_not_nvenc{};  // on a GPU, for a codec that it has

  [[nodiscard]] int width() const { return target.image.width; }
  [[nodiscard]] int height() const { return target.image.height; }

  // Where it was scaled, with no copy.
  [[nodiscard]] bool is_encoded_in_place() const { return container.still() == &jpeg_type(); }
};

// What a spec is made from.
struct OutputRequest {
  const Options& rung;
  const ScaleSettings& scaling;
  const Container& container;
  const EncoderSettings& encoder;
  const AVFrame& first;
  bool is_from_a_still;
};

// `stream_layout` is what software decodes the input to, so that a file comes out the same whether
// or not NVDEC decoded it. Warns of what will be lost.
OutputSpec specify_output(const OutputRequest& request, AVPixelFormat stream_layout,
                          const Warn& warn);

// The displayed width over the height of what the options show of `source`, before any scaling.
double shape_of(const gpuscale_image& source, const Options& options);

// Whether the output is RGB at the frame's own size, with the frame's own tags believed.
bool only_converts_to_rgb(const OutputRequest& request);

}  // namespace gpuscale::cli
