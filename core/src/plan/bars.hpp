#pragma once

#include <vector>

#include "plan/stage.hpp"

namespace gs {

// What the picture leaves uncovered in each plane of the output: at most two bars.
std::vector<Bar> plan_bars(const Recipe& recipe);

}  // namespace gs
