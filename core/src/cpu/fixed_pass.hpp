// A pass that only resamples bytes, with its weights rounded for 16-bit arithmetic.
//
// Samples are multiplied two at a time, so taps go in pairs. Pair p of an axis is its source
// samples origin + 2p and the next. A weight outside the plane is 0.
#pragma once

#include <cstdint>
#include <vector>

#include "plan/resample_stage.hpp"

namespace gs::cpu {

// Bits after the point: in a weight, and in a sample between the two filters.
constexpr int kWeightBits = 14;
constexpr int kFractionBits = 6;

// Outputs that are summed side by side.
constexpr int kRowRun = 2;
constexpr int kSampleRun = 4;

// The bytes of the widest vector. Tables repeat their last output up to a multiple of this.
constexpr int kFixedBlock = 64;

struct FixedAxis {
  int origin = 0;                 // 0 or -1
  int pairs = 0;                  // for each output
  std::vector<int> first;         // [output]
  std::vector<uint32_t> weights;  // [run][pair][output of the run], the earlier tap in the low half
};

struct FixedPass {
  // Of all the reads together, which are filtered as if they were one interleaved plane.
  int channels = 0;
  int channel_of[kMaxChannels] = {};

  FixedAxis down;

  // Its outputs are the samples of a row of one target plane. Here `first` is the pair times
  // `channels`, plus the sample's channel if the target is interleaved.
  FixedAxis along;
};

// One for each pass. Empty if the stage does more than resample bytes, or if some picture could
// overflow a sum or break the error bound.
std::vector<FixedPass> plan_fixed_point(const ResampleStage& stage);

}  // namespace gs::cpu
