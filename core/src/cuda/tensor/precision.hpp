#pragma once

#include <optional>
#include <vector>

#include "cuda/launch/launch.hpp"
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

// A stage, with its weights in fp16.
struct RoundedStage {
  const ResampleStage& stage;
  std::vector<HalfAxis> rounded;
};

// One for each of the stage's axes.
std::vector<HalfAxis> round_axes(const ResampleStage& stage, const GpuProperties& gpu);

// Whether fp16 holds every centred code of the source.
bool has_exact_samples(const ResampleStage& stage);

// The cheapest that keeps the error bound for every possible picture, if any does.
std::optional<Precision> precision_for(const ResampleStage& stage,
                                       const std::vector<HalfAxis>& axes);

// These three are for the row kernel, which may filter the source's columns in several `parts` and
// add up the results.

// With one or two fp16 terms for each weight along the rows, and all else split.
bool keeps_bound_as_stored(const RoundedStage& work, int along_terms, int parts);

// For a stage that reads floats, with everything split: linear light, or colours that alpha
// weights.
bool keeps_bound_in_light(const RoundedStage& work, int parts);
bool keeps_bound_by_alpha(const RoundedStage& work, int parts);

Error beyond_the_bound(const ResampleStage& stage);

const char* to_text(Precision precision);

}  // namespace gs::cuda
