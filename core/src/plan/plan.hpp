#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "plan/fill_stage.hpp"
#include "plan/measure_stage.hpp"
#include "plan/pillow_stage.hpp"
#include "plan/resample_stage.hpp"

namespace gs {

// The pictures that a stage may read or write.
enum class Surface { kSource, kIntermediate, kOutput };

// Where they are in one run.
struct Surfaces {
  Frame source;
  Frame intermediate;
  Frame output;

  const Frame& operator[](Surface which) const {
    return which == Surface::kSource ? source : which == Surface::kOutput ? output : intermediate;
  }
};

struct Stage {
  Surface from;
  Surface to;
  std::variant<ResampleStage, FillStage, MeasureStage, PillowStage> work;
};

// What to compute, for any back end. Usually it is one stage, which reads the source once and
// writes the output once.
struct Plan {
  Recipe recipe;
  std::vector<Stage> stages;  // in order; the last resamples into the output

  // A picture that the back end keeps: floats, or the bytes between Pillow's passes.
  std::optional<Image> intermediate;
  std::shared_ptr<const Format> intermediate_format;

  // Whether a run works out a FrameColour, and so has a MeasureStage.
  bool looks_at_frames() const { return recipe.measures() || recipe.source.dolby_vision; }

  // Unless the plan matches Pillow.
  const ResampleStage& last_stage() const { return std::get<ResampleStage>(stages.back().work); }
};

Plan make_plan(const Recipe& recipe);

std::string to_text(const Plan& plan);

}  // namespace gs
