#pragma once

#include <optional>

#include "fields/deinterlacer.hpp"
#include "fields/detelecine.hpp"

namespace gpuscale::cli {

// All that is done about fields between the decoder and the scaler.
class FieldStage {
 public:
  // The policy and the resources must outlive it.
  FieldStage(const FieldPolicy& policy, AVRational frame_rate, ThreadResources& resources,
             FrameSink sink)
      : deinterlacer_(policy, resources, std::move(sink)) {
    if (!policy.detelecines()) return;
    detelecine_.emplace(frame_rate, resources,
                        [this](Frame frame) { deinterlacer_.add(std::move(frame), true); });
  }
  FieldStage(const FieldStage&) = delete;
  FieldStage& operator=(const FieldStage&) = delete;

  // Frames come in order, and labelled. One that is not wanted may serve as a neighbour.
  void add(Frame frame, bool is_wanted) {
    if (!detelecine_) return deinterlacer_.add(std::move(frame), is_wanted);
    if (is_wanted) detelecine_->add(std::move(frame));
  }

  void finish() {
    if (detelecine_) detelecine_->finish();
    deinterlacer_.finish();
  }

 private:
  Deinterlacer deinterlacer_;
  std::optional<Detelecine> detelecine_;
};

}  // namespace gpuscale::cli
