// Which frames are deinterlaced, and how.
#pragma once

#include <optional>

#include "base/av.hpp"

namespace gpuscale::cli {

enum class Deinterlace { kAuto, kFrame, kField, kOff };

// What the command line asks for.
struct FieldSettings {
  Deinterlace deinterlace = Deinterlace::kAuto;
  bool detelecine = false;
  bool is_always_interlaced = false;  // whatever a frame says
};

// What the outputs can do with fields.
struct FieldNeeds {
  bool can_keep_fields = false;
  bool wants_more_frames = false;  // a second than the source has
};

class FieldPolicy {
 public:
  // An encoder cannot follow a change, so the first frame decides whether fields are kept.
  FieldPolicy(const FieldSettings& settings, FieldNeeds needs, const AVFrame& first);

  [[nodiscard]] bool detelecines() const { return settings_.detelecine; }
  [[nodiscard]] bool gives_each_field() const { return gives_each_field_; }

  // Sets the frame's flags to what the settings say of it.
  void label(AVFrame& frame) const;

  // For a frame that is labelled.
  [[nodiscard]] bool deinterlaces(const AVFrame& frame) const;

  // A copy with the flags that it will have when it is scaled.
  [[nodiscard]] Frame preview(const AVFrame& first) const;

 private:
  FieldSettings settings_;
  bool gives_each_field_;
  std::optional<bool> kept_top_first_;  // empty if no fields are kept
};

}  // namespace gpuscale::cli
