// Resamples, converts, dithers and rounds a picture, in one trip from memory to memory.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "colour/conversion.hpp"
#include "plan/pass.hpp"
#include "plan/recipe.hpp"
#include "resample/axis.hpp"

namespace gs {

struct ResampleStage {
  Recipe recipe;
  std::vector<Axis> axes;
  std::optional<ColourConversion> colour;
  std::span<const float> dither;
  std::vector<Pass> passes;  // the luma grid's, then at most one more
};

inline std::span<const Read> reads_of(const Pass& pass) {
  return std::span(pass.reads).first(pass.read_count);
}

ResampleStage make_resample_stage(const Recipe& recipe);

}  // namespace gs
