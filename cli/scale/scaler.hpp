#pragma once

#include <gpuscale/gpuscale.hpp>
#include <optional>
#include <string_view>

#include "base/av.hpp"
#include "device/thread_resources.hpp"
#include "scale/flattener.hpp"
#include "scale/output_spec.hpp"

namespace gpuscale::cli {

// Makes one output's frames on one thread, from frames in host or device memory.
class Scaler {
 public:
  // The resources and the spec must outlive the scaler.
  Scaler(ThreadResources& resources, const OutputSpec& spec);

  [[nodiscard]] const OutputSpec& spec() const { return spec_; }

  // On a GPU this only queues the work, and the frame is in device memory.
  Frame scale(const AVFrame& source);

  // What the latest frame went through.
  [[nodiscard]] std::string_view text() const { return gpuscale_av_scaler_text(scaler_.get()); }

 private:
  ThreadResources& resources_;
  const OutputSpec& spec_;
  bool moves_picture_;
  std::optional<Flattener> flattener_;
  Owned<GpuscaleAvScaler, gpuscale_av_scaler_destroy> scaler_;
};

}  // namespace gpuscale::cli
