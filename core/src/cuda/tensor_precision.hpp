#pragma once

#include <optional>

#include "plan/plan.hpp"

namespace gs::cuda {

// How much is done to make up for fp16, cheapest first.
enum class Precision {
  kHalf,
  kSplitDown,  // the weights of the second product are each the sum of two fp16 values
  kSplit,      // so are the first product's weights and its results
};

// The cheapest that keeps the error bound for every possible picture, if any does.
std::optional<Precision> precision_for(const Plan& plan);

const char* to_text(Precision precision);

}  // namespace gs::cuda
