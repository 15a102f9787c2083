#pragma once

#include <gpuscale/gpuscale.hpp>
#include <string_view>

#include "av.hpp"
#include "container.hpp"
#include "typed_options.hpp"

extern "C" {
#include "ffmpeg/scaler.h"
}

namespace gpuscale::cli {

// Turns decoded frames, in host or device memory, into software frames for an encoder. The first
// frame fixes the output's size, format and colour, because an encoder cannot follow a change.
class Scaler {
 public:
  // The options must name a format. The device must outlive the scaler.
  Scaler(const Device& device, const TypedOptions& typed, const AVFrame& first,
         const Container& container);

  Frame scale(const AVFrame& source);

  // What the latest frame went through.
  [[nodiscard]] std::string_view text() const { return gpuscale_av_scaler_text(scaler_.get()); }

 private:
  Options options_;
  GpuscaleAvTarget target_;
  AVPixelFormat layout_;
  bool moves_picture_;  // at the same size too
  Owned<GpuscaleAvScaler, gpuscale_av_scaler_destroy> scaler_;
};

}  // namespace gpuscale::cli
