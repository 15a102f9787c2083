#pragma once

#include <gpuscale/gpuscale.hpp>
#include <optional>
#include <string_view>

#include "av.hpp"
#include "converter.hpp"

extern "C" {
#include "ffmpeg/scaler.h"
}

namespace gpuscale::cli {

// Scales decoded frames, in host or device memory, into software frames. The first frame fixes the
// output's size, because an encoder cannot follow a change.
class Scaler {
 public:
  // The arguments must outlive the scaler.
  Scaler(const Device& device, const Options& options);

  Frame scale(Frame source);

  // What the latest frame went through.
  [[nodiscard]] std::string_view text() const { return gpuscale_av_scaler_text(scaler_.get()); }

 private:
  const Options& options_;
  Owned<GpuscaleAvScaler, gpuscale_av_scaler_destroy> scaler_;
  Converter converter_;  // for formats that the core lacks, such as a palette
  std::optional<gpuscale_image> first_output_;
};

}  // namespace gpuscale::cli
