#pragma once

#include <span>
#include <string>
#include <vector>

#include "image/image.hpp"
#include "plan/axis.hpp"
#include "plan/options.hpp"
#include "plan/pass.hpp"

namespace gs {

// What to compute, for any back end.
struct Plan {
  Image source;
  Image output;
  Kernel kernel;
  std::vector<Axis> axes;
  std::vector<Pass> passes;  // independent of each other
};

inline std::span<const Read> reads_of(const Pass& pass) {
  return std::span(pass.reads).first(pass.read_count);
}

inline std::span<const Write> writes_of(const Pass& pass) {
  return std::span(pass.writes).first(pass.write_count);
}

inline int lanes_written(const Pass& pass) {
  int lanes = 0;
  for (const Write& write : writes_of(pass)) lanes += write.shape.channels;
  return lanes;
}

Plan make_plan(const Image& source, const Image& output, const Options& options);

std::string to_text(const Plan& plan);

}  // namespace gs
