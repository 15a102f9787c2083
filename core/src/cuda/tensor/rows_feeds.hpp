// Works out what the row kernel filters for a stage, whatever the shape of its tiles.
#pragma once

#include <vector>

#include "cuda/tensor/band.hpp"
#include "cuda/tensor/precision.hpp"
#include "cuda/tensor/rows_params.hpp"

namespace gs::cuda {

// What becomes a FeedShare.
struct FeedUse {
  const Pass* pass = nullptr;
  const Read* read = nullptr;  // which has the axes
  BandOutline x, y;
  float gains[kMaxChannels][kMaxChannels] = {};  // [the feed's channel][the pass's]
  float bias[kMaxChannels] = {};
};

struct PlannedRead {
  const Read* read;      // of the stage that decodes, if there is one
  BandOutline x{}, y{};  // if it is resampled onto the feed's grid
  int along_terms = 2;
};

struct PlannedFeed {
  Feed params;  // without what depends on the tiles
  std::vector<PlannedRead> reads;
  std::vector<FeedUse> uses;
  int quads_at_once = 1;
  int groups_at_once = 1;  // in a task
  int step_cost = 0;       // about how many instructions a task takes for a step along
};

struct PlannedJob {
  std::vector<const Pass*> passes;
  std::vector<PlannedFeed> feeds;
};

struct RowsWork {
  KernelId kernel = 0;
  bool keeps_bound_in_parts = false;
  std::vector<PlannedJob> jobs;
};

// Both throw GPUSCALE_ERROR_UNSUPPORTED, with the reason, for what the kernel cannot take. The
// stages must outlive the result.

// The stage must keep its bound in split fp16.
RowsWork feed_as_stored(const RoundedStage& work);

// `decoding` makes the float picture that `work` reads.
RowsWork feed_decoded(const RoundedStage& decoding, const RoundedStage& work);

}  // namespace gs::cuda
