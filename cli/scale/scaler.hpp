#pragma once

#include <gpuscale/gpuscale.hpp>
#include <optional>
#include <string_view>

#include "base/av.hpp"
#include "device/thread_resources.hpp"
#include "scale/output_spec.hpp"

namespace gpuscale::cli {

// Makes one output's frames on one thread, from frames in host or device memory. A frame that is
// unlike the first is brought to the first's colours, and keeps its shape between bars.
class Scaler {
 public:
  // The resources and the spec must outlive the scaler.
  Scaler(ThreadResources& resources, const OutputSpec& spec);

  [[nodiscard]] const OutputSpec& spec() const { return spec_; }

  enum class Turn {
    kQueued,      // on the thread's stream
    kWithOthers,  // done on return, in a batch with other threads'. For a JPEG that is ready
  };

  // On a GPU the frame is in device memory.
  Frame scale(const AVFrame& source, Turn turn = Turn::kQueued);

  // What the latest frame went through.
  [[nodiscard]] std::string_view text() const { return gpuscale_av_scaler_text(scaler_.get()); }

 private:
  void suit(const gpuscale_image& source);
  void run(const AVFrame& source, AVFrame& output, Turn turn);
  void carry_hints(const AVFrame& source, AVFrame& output) const;

  ThreadResources& resources_;
  const OutputSpec& spec_;
  bool moves_picture_;
  gpuscale_image suited_{};  // the kind of source that the next two are for
  Options options_;
  Owned<GpuscaleAvScaler, gpuscale_av_scaler_destroy> scaler_;
};

}  // namespace gpuscale::cli
