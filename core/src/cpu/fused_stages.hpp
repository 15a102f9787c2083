// Runs two stages with no whole picture between them. A thread goes down a region of the output in
// bands. For each band, the first stage adds the rows that it needs to a window of floats, which is
// still in the cache when the second stage reads it.
#pragma once

#include <array>
#include <vector>

#include "cpu/tiled_stage.hpp"

namespace gs::cpu {

class FusedStages {
 public:
  // There are enough regions for `threads`, unless their overlaps would cost too much.
  FusedStages(const ResampleStage& first, const ResampleStage& second, int threads);

  // False for an output so small that threads would lack regions, or that their windows would be
  // most of the picture.
  bool pays_off() const { return pays_off_; }

  size_t region_count() const { return regions_.size(); }
  size_t scratch_floats() const { return window_floats_ + tile_floats_; }

  void compute(size_t region, const Frame& source, const Frame& output,
               const std::array<ColourOps, 2>& colours, float* scratch) const;

 private:
  struct Area {
    Span columns;
    Span rows;
  };

  // The part of a pass of the first stage that is at hand.
  struct Window {
    Span columns;
    size_t offset = 0;  // in floats, of its first plane
    size_t pitch = 0;
    int most_rows = 0;
  };

  struct Region {
    Area area;  // in the second stage's luma samples
    std::array<Window, kMaxPasses> windows;
  };

  void cut_into_regions(int threads);
  void lay_out(Region& region);
  Area needed_by(const Area& area, size_t first_pass) const;

  template <class Slide, class Compute>
  void walk(const Region& region, Slide slide, Compute compute) const;

  TiledStage first_;
  TiledStage second_;
  int band_height_ = 0;
  std::vector<Region> regions_;
  size_t window_floats_ = 0;
  size_t tile_floats_ = 0;
  bool pays_off_ = false;
};

}  // namespace gs::cpu
