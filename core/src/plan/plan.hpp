#pragma once

#include <memory>
#include <optional>
#include <string>

#include "plan/options.hpp"
#include "plan/stage.hpp"

namespace gs {

// What to compute, for any back end.
struct Plan {
  // Work that has to be done on each source pixel before it is resampled. Its output, a float
  // picture that the back end keeps, is the source of `main`.
  std::optional<Stage> preparation;
  std::shared_ptr<const Format> prepared_format;

  Stage main;

  const Image& source() const { return (preparation ? *preparation : main).recipe.source; }
  const Image& output() const { return main.recipe.output; }
};

Plan make_plan(const Image& source, const Image& output, const Options& options);

std::string to_text(const Plan& plan);

}  // namespace gs
