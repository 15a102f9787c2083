#pragma once

#include <optional>
#include <vector>

#include "cuda/tensor/params.hpp"
#include "plan/resample_stage.hpp"

namespace gs::cuda {

// An axis's weights in fp16. The errors are those of its worst output, for a source within -1 to 1.
struct HalfAxis {
  std::vector<float> weights;
  double gain = 0;         // the largest result
  double half_error = 0;   // from rounding the weights to fp16
  double split_error = 0;  // from rounding them to a sum of two
  double sum_error = 0;    // from the tensor cores' additions
  bool copies = true;      // every result is a source sample
};

// One for each of the stage's axes.
std::vector<HalfAxis> round_axes(const ResampleStage& stage);

// The cheapest that keeps the error bound for every possible picture, if any does.
std::optional<Precision> precision_for(const ResampleStage& stage,
                                       const std::vector<HalfAxis>& axes);

const char* to_text(Precision precision);

}  // namespace gs::cuda
