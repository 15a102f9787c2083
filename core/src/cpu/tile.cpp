#include "cpu/tile.hpp"

#include <optional>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/tile.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include "cpu/resample-inl.hpp"
#include "cpu/write-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gs::cpu::HWY_NAMESPACE {
namespace {

class TileRows {
 public:
  TileRows(const Tile& tile, const Frame& source, Scratch& scratch)
      : tile_(tile), pass_(*tile.pass), lanes_(scratch.take(kLanes * kRowVectors)) {
    for (int index = 0; index < pass_.read_count; ++index) {
      const Read& read = pass_.reads[index];
      resamplers_[index].emplace(*tile.plan, read, source.planes[read.plane], tile, scratch);
    }
  }

  void compute(int y, const Frame& output) {
    mix_reads(y);
    const Vector* lanes = lanes_;
    for (const Write& write : writes_of(pass_)) {
      write_row(lanes, write.shape, output.planes[write.plane], tile_.columns, y);
      lanes += write.shape.channels * kRowVectors;
    }
  }

 private:
  void mix_reads(int y) {
    const Vector* rows[kLanes][kMaxReads * kMaxChannels];
    float weights[kLanes][kMaxReads * kMaxChannels];
    int counts[kLanes] = {};
    for (int index = 0; index < pass_.read_count; ++index) {
      const Read& read = pass_.reads[index];
      for (int channel = 0; channel < read.shape.channels; ++channel) {
        const Vector* row = resamplers_[index]->row(y, channel);
        for (int lane = 0; lane < kLanes; ++lane) {
          if (read.mix[channel][lane] == 0) continue;
          rows[lane][counts[lane]] = row;
          weights[lane][counts[lane]++] = read.mix[channel][lane];
        }
      }
    }
    for (int lane = 0; lane < lanes_written(pass_); ++lane) {
      sum_rows({rows[lane], weights[lane], counts[lane]}, pass_.bias[lane], tile_.columns.count,
               lanes_ + lane * kRowVectors);
    }
  }

  const Tile& tile_;
  const Pass& pass_;
  Vector* lanes_;  // [kLanes][kRowVectors]
  std::optional<Resampler> resamplers_[kMaxReads];
};

}  // namespace

size_t scratch_floats(const Tile& tile) {
  Scratch counter(nullptr);
  const TileRows rows(tile, {}, counter);
  return counter.floats_taken();
}

void compute_tile(const Tile& tile, const Frame& source, const Frame& output, float* memory) {
  Scratch scratch(memory);
  TileRows rows(tile, source, scratch);
  for (int y = tile.rows.first; y < tile.rows.end(); ++y) rows.compute(y, output);
}

const char* instruction_set() { return hwy::TargetName(HWY_TARGET); }

}  // namespace gs::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gs::cpu {

HWY_EXPORT(scratch_floats);
HWY_EXPORT(compute_tile);
HWY_EXPORT(instruction_set);

size_t scratch_floats(const Tile& tile) { return HWY_DYNAMIC_DISPATCH(scratch_floats)(tile); }

void compute_tile(const Tile& tile, const Frame& source, const Frame& output, float* scratch) {
  HWY_DYNAMIC_DISPATCH(compute_tile)(tile, source, output, scratch);
}

const char* instruction_set() { return HWY_DYNAMIC_DISPATCH(instruction_set)(); }

}  // namespace gs::cpu
#endif
