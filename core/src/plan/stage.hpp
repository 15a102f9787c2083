// One trip from a picture in memory to another.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "plan/axis.hpp"
#include "plan/framing.hpp"
#include "plan/pass.hpp"

namespace gs {

// What a stage is to do, with nothing left to a default. Both pictures have all their tags.
struct Recipe {
  Image source;
  Image output;
  Framing framing;
  View readable;          // the source ends here, even if the framing takes in more
  bool relights = false;  // goes through linear light
  Kernel kernel;
  double antiring = 0;
  double least_alpha = 0;  // above 0, a layer that holds its own alpha is weighted by it
  ToneCurve tone_curve = ToneCurve::kBt2390;
  Dither dither = Dither::kNone;
  Rgba pad_color{};
};

struct Stage {
  Recipe recipe;
  std::vector<Axis> axes;
  std::optional<Light> light;
  std::span<const float> dither;
  std::vector<Pass> passes;  // the luma grid's, then at most one more
  std::vector<Bar> bars;
};

inline std::span<const Read> reads_of(const Pass& pass) {
  return std::span(pass.reads).first(pass.read_count);
}

Stage make_stage(const Recipe& recipe);

}  // namespace gs
