#include "cpu/tile.hpp"

#include <algorithm>
#include <optional>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/tile.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include "cpu/antiring-inl.hpp"
#include "cpu/resample-inl.hpp"
#include "cpu/write-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gs::cpu::HWY_NAMESPACE {
namespace {

// One row of a tile, as apply_colour_ops() takes it.
struct RowPixels {
  Vector* channels;  // and a row for notes after the last
  int vectors;

  template <class Step>
  HWY_NOINLINE void each(const Step step) {
    auto* levels = reinterpret_cast<float*>(channels);
    const ptrdiff_t count = vectors * kVectorLanes;
#pragma omp simd
    for (ptrdiff_t x = 0; x < count; ++x)
      step(levels[x], levels[x + kTileWidth], levels[x + 2 * kTileWidth]);
  }

  template <class Step>
  void each_with_note(const Step step) {
    each_with_row<kMaxChannels>(step);
  }

  template <class Step>
  void each_with_fourth(const Step step) {
    each_with_row<3>(step);
  }

 private:
  template <ptrdiff_t kRow, class Step>
  HWY_NOINLINE void each_with_row(const Step step) {
    auto* levels = reinterpret_cast<float*>(channels);
    const ptrdiff_t count = vectors * kVectorLanes;
#pragma omp simd
    for (ptrdiff_t x = 0; x < count; ++x)
      step(levels[x], levels[x + kTileWidth], levels[x + 2 * kTileWidth],
           levels[x + kRow * kTileWidth]);
  }
};

class TileRows {
 public:
  TileRows(const Tile& tile, const Frame& source, Scratch& scratch)
      : tile_(tile),
        pass_(*tile.pass),
        vectors_(ceil_div(tile.columns.count, kVectorLanes)),
        channels_(scratch.take((kMaxChannels + 1) * kRowVectors)),
        recoded_(scratch.take(kMaxChannels * kRowVectors)) {
    for (int index = 0; index < pass_.read_count; ++index) {
      const Read& read = pass_.reads[index];
      resamplers_[index].emplace(tile, read, source.planes[read.plane], scratch);
      if (read.antiring > 0)
        limiters_[index].emplace(tile, read, source.planes[read.plane], scratch);
    }
  }

  void compute(int y, const ColourOps& colour, const Frame& output) {
    const ResampleStage& stage = *tile_.stage;
    const Target& target = pass_.target;
    mix_reads(y, stage.colour ? kMaxChannels : target.channels);
    Vector* codes = stage.colour ? convert_colour(colour) : channels_;
    if (!stage.dither.empty()) add_dither(&stage.dither[y % kDitherSide * kDitherSide], codes);
    for (int index = 0; index < target.plane_count(); ++index) {
      write_row(codes + index * kRowVectors, tile_, target.locate(output, index), y);
    }
  }

 private:
  const Vector* read_row(int index, int y) {
    const Read& read = pass_.reads[index];
    Vector* row = resamplers_[index]->row(y);
    if (limiters_[index]) limiters_[index]->limit(y, row);
    if (read.weighting.is_on()) divide_by_alpha(read, row, tile_.columns.count);
    return row;
  }

  void mix_reads(int y, int channels) {
    const Vector* rows[kMaxChannels][kMaxReads * kMaxChannels];
    float weights[kMaxChannels][kMaxReads * kMaxChannels];
    int counts[kMaxChannels] = {};
    for (int index = 0; index < pass_.read_count; ++index) {
      const Read& read = pass_.reads[index];
      const Vector* row = read_row(index, y);
      for (int channel = 0; channel < read.shape.channels; ++channel) {
        for (int out_channel = 0; out_channel < channels; ++out_channel) {
          if (read.mix[channel][out_channel] == 0) continue;
          rows[out_channel][counts[out_channel]] = row + channel * kRowVectors;
          weights[out_channel][counts[out_channel]++] = read.mix[channel][out_channel];
        }
      }
    }
    for (int out_channel = 0; out_channel < channels; ++out_channel) {
      sum_rows({rows[out_channel], weights[out_channel], counts[out_channel]},
               pass_.bias[out_channel], tile_.columns.count, channels_ + out_channel * kRowVectors);
    }
  }

  Vector* convert_colour(const ColourOps& colour) {
    RowPixels pixels{channels_, vectors_};
    apply_colour_ops(colour, pixels);
    const auto* from = reinterpret_cast<const float*>(channels_);
    const ptrdiff_t count = vectors_ * kVectorLanes;
    for (int out_channel = 0; out_channel < pass_.target.channels; ++out_channel) {
      const Recode recode = pass_.recodes[out_channel];
      auto* to = reinterpret_cast<float*>(recoded_ + out_channel * kRowVectors);
#pragma omp simd
      for (ptrdiff_t x = 0; x < count; ++x) {
        to[x] = recode(from[x], from[x + kTileWidth], from[x + 2 * kTileWidth],
                       from[x + 3 * kTileWidth]);
      }
    }
    return recoded_;
  }

  void add_dither(const float* offsets, Vector* codes) const {
    static_assert(kTileWidth % kDitherSide == 0);
    for (int out_channel = 0; out_channel < pass_.target.channels;
         ++out_channel, codes += kRowVectors) {
      for (int i = 0; i < vectors_; ++i) {
        codes[i] = Add(codes[i], LoadU(kFloats, offsets + i * kVectorLanes % kDitherSide));
      }
    }
  }

  const Tile& tile_;
  const Pass& pass_;
  int vectors_;
  Vector* channels_;  // [kMaxChannels][kRowVectors], as is the next
  Vector* recoded_;
  std::optional<Resampler> resamplers_[kMaxReads];
  std::optional<RingingLimiter> limiters_[kMaxReads];
};

}  // namespace

size_t scratch_floats(const Tile& tile) {
  Scratch counter(nullptr);
  const TileRows rows(tile, {}, counter);
  return counter.floats_taken();
}

void compute_tile(const Tile& tile, const Frame& source, const Frame& output,
                  const ColourOps& colour, float* memory) {
  Scratch scratch(memory);
  TileRows rows(tile, source, scratch);
  for (int y = tile.rows.first; y < tile.rows.end(); ++y) rows.compute(y, colour, output);
}

void measure_row(const SampleGrid& grid, const Frame& source, int row, const ColourOps& colour,
                 float* levels) {
  static_assert(kMeasuredColumns <= kTileWidth);
  Vector rows[3 * kRowVectors] = {};
  auto* values = reinterpret_cast<float*>(rows);
  for (int column = 0; column < grid.columns; ++column) {
    float channels[3];
    grid.read(source, column, row, channels);
    for (int i = 0; i < 3; ++i) values[i * kTileWidth + column] = channels[i];
  }
  RowPixels pixels{rows, ceil_div(grid.columns, kVectorLanes)};
  const ToneMap tone = colour.at[decode_to_light(colour, colour.frame, pixels)].tone;
  pixels.each([tone](float& r, float& g, float& b)
                  GS_INLINE_LAMBDA { r = level_of(tone.primaries, r, g, b); });
  std::copy_n(values, grid.columns, levels);
}

const char* instruction_set() { return hwy::TargetName(HWY_TARGET); }

}  // namespace gs::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gs::cpu {

HWY_EXPORT(scratch_floats);
HWY_EXPORT(compute_tile);
HWY_EXPORT(measure_row);
HWY_EXPORT(instruction_set);

size_t scratch_floats(const Tile& tile) { return HWY_DYNAMIC_DISPATCH(scratch_floats)(tile); }

void compute_tile(const Tile& tile, const Frame& source, const Frame& output,
                  const ColourOps& colour, float* scratch) {
  HWY_DYNAMIC_DISPATCH(compute_tile)(tile, source, output, colour, scratch);
}

void measure_row(const SampleGrid& grid, const Frame& source, int row, const ColourOps& colour,
                 float* levels) {
  HWY_DYNAMIC_DISPATCH(measure_row)(grid, source, row, colour, levels);
}

const char* instruction_set() { return HWY_DYNAMIC_DISPATCH(instruction_set)(); }

}  // namespace gs::cpu
#endif
