// The steps of a plan. Plain data, shared with the kernels.
//
// A pass makes the output planes that lie on one grid. Each of its pixels has four lanes. Reads
// resample source planes onto the grid and add them into the lanes; writes then take the lanes in
// order, where 0 is code 0 and 1 is the highest code.
#pragma once

#include "image/samples.hpp"

namespace gs {

constexpr int kLanes = 4;
constexpr int kMaxReads = 4;
constexpr int kMaxPasses = 2;  // the luma grid and the chroma grid

// A longer sum in fp32 could drift by a good part of a 16-bit code, so it is made in runs.
constexpr int kMaxPlainSumTaps = 64;

struct Read {
  int plane = 0;
  PlaneShape shape;
  int x_axis = 0;  // indices into Plan::axes
  int y_axis = 0;
  float mix[kMaxChannels][kLanes] = {};  // what one code above the centre adds to each lane
};

struct Write {
  int plane = 0;
  PlaneShape shape;
};

struct Pass {
  int width = 0;
  int height = 0;
  float bias[kLanes] = {};  // the lanes before any read
  int read_count = 0;
  Read reads[kMaxReads];
  int write_count = 0;
  Write writes[kMaxPlanes];
};

}  // namespace gs
