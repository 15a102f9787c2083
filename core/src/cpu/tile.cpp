#include "cpu/tile.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/tile.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include "cpu/filter-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gs::cpu::HWY_NAMESPACE {
namespace {

// Source samples that are filtered down the columns in one go.
constexpr int kStripSamples = kSums * kVectorLanes;

// Each vector is one column of the tile, except in `strip`.
struct Buffers {
  Vector* lanes;     // [kLanes][kTileWidth]
  Vector* filtered;  // [kTileWidth], one channel of a read
  Vector* strip;     // [source rows][kSums], each vector along a row
  Vector* columns;   // [source samples], filtered down but not yet along
};

constexpr size_t kFixedVectors = (kLanes + 1) * kTileWidth;

size_t strip_vectors(Span rows) { return static_cast<size_t>(rows.count) * kSums; }

size_t column_vectors(Span pixels, const Read& read) {
  return round_up(pixels.count * read.shape.channels, kStripSamples);
}

struct Area {
  int x, y, width, height;
};

Area area_of(const Pass& pass, int x, int y) {
  return {x, y, std::min(kTileWidth, pass.width - x), std::min(kVectorLanes, pass.height - y)};
}

template <class Sample>
void load_strip(const PlaneView& plane, const PlaneShape& shape, int first_sample, Span rows,
                Vector* strip) {
  constexpr size_t kVectorBytes = kVectorLanes * sizeof(Sample);
  const SampleFormat format = shape.sample;
  const size_t offset = first_sample * sizeof(Sample);
  const size_t bytes_left = shape.row_bytes() - offset;
  uint8_t ragged[kSums * kVectorBytes] = {};
  for (int row = rows.first; row < rows.end(); ++row) {
    const uint8_t* from = plane.row(row) + offset;
    if (bytes_left < sizeof ragged) {
      std::memcpy(ragged, from, bytes_left);
      from = ragged;
    } else {
      // The hardware follows too few rows at once to fetch ahead by itself.
      __builtin_prefetch(from + std::min(2 * sizeof ragged, bytes_left - 1));
    }
    for (int i = 0; i < kSums; ++i)
      *strip++ = load_samples<Sample>(from + i * kVectorBytes, format);
  }
}

void filter_down(const Read& read, const Axis& axis, const PlaneView& plane, const Area& area,
                 Span pixels, Span rows, const Buffers& buffers) {
  const auto load =
      read.shape.sample.type == SampleType::kByte ? load_strip<uint8_t> : load_strip<uint16_t>;
  const int first_sample = pixels.first * read.shape.channels;
  for (int done = 0; done < pixels.count * read.shape.channels; done += kStripSamples) {
    load(plane, read.shape, first_sample + done, rows, buffers.strip);
    Vector squares[kSums * kVectorLanes];
    for (int row = 0; row < kVectorLanes; ++row) {
      const int y = area.y + std::min(row, area.height - 1);
      const float* weights = axis.weights_of(y).data();
      const Vector* values = buffers.strip + (axis.first[y] - rows.first) * kSums;
      const Terms terms{{weights, weights, weights, weights},
                        {values, values + 1, values + 2, values + 3},
                        kSums};
      weighted_sums(terms, axis.taps, squares + row, kVectorLanes);
    }
    for (int first = 0; first < kStripSamples; first += kVectorLanes) {
      transpose(squares + first, buffers.columns + done + first);
    }
  }
}

void filter_along(const Axis& axis, const Area& area, Span pixels, const Vector* columns,
                  int channels, Vector* filtered) {
  for (int done = 0; done < area.width; done += kSums) {
    Terms terms{{}, {}, channels};
#pragma GCC unroll 4
    for (int i = 0; i < kSums; ++i) {
      const int x = area.x + std::min(done + i, area.width - 1);
      terms.weights[i] = axis.weights_of(x).data();
      terms.values[i] = columns + (axis.first[x] - pixels.first) * channels;
    }
    weighted_sums(terms, axis.taps, filtered + done, 1);
  }
}

void add_read(const Plan& plan, const Read& read, const Frame& source, const Area& area,
              Buffers buffers) {
  const Axis& x_axis = plan.axes[read.x_axis];
  const Axis& y_axis = plan.axes[read.y_axis];
  const Span pixels = x_axis.sources_of(area.x, area.x + area.width);
  const Span rows = y_axis.sources_of(area.y, area.y + area.height);
  buffers.columns = buffers.strip + strip_vectors(rows);
  filter_down(read, y_axis, source.planes[read.plane], area, pixels, rows, buffers);

  for (int channel = 0; channel < read.shape.channels; ++channel) {
    filter_along(x_axis, area, pixels, buffers.columns + channel, read.shape.channels,
                 buffers.filtered);
    for (int lane = 0; lane < kLanes; ++lane) {
      if (read.mix[channel][lane] == 0) continue;
      const Vector mix = Set(kFloats, read.mix[channel][lane]);
      Vector* levels = buffers.lanes + lane * kTileWidth;
      for (int x = 0; x < area.width; ++x) levels[x] = MulAdd(mix, buffers.filtered[x], levels[x]);
    }
  }
}

template <class Sample>
void write_lanes(const PlaneShape& shape, const PlaneView plane, const Area area,
                 const Vector* lanes) {
  const SampleFormat format = shape.sample;
  const int channels = shape.channels;
  const int samples = area.width * channels;
  uint8_t* const corner = plane.row(area.y) + area.x * shape.pixel_bytes();
  for (int done = 0; done < samples; done += kVectorLanes) {
    Vector square[kVectorLanes];
    if (channels == 1) {
      transpose(lanes + done, square);
    } else {
      for (int i = 0, x = done / channels, channel = done % channels; i < kVectorLanes; ++i) {
        square[i] = lanes[channel * kTileWidth + x];
        if (++channel == channels) channel = 0, ++x;
      }
      transpose(square, square);
    }
    for (int row = 0; row < area.height; ++row) {
      uint8_t* to = corner + row * plane.pitch + done * sizeof(Sample);
      if (done + kVectorLanes <= samples) {
        store_samples<Sample>(square[row], format, to);
      } else {
        uint8_t ragged[kVectorLanes * sizeof(Sample)];
        store_samples<Sample>(square[row], format, ragged);
        std::memcpy(to, ragged, (samples - done) * sizeof(Sample));
      }
    }
  }
}

}  // namespace

int tile_height() { return kVectorLanes; }

size_t scratch_floats(const Plan& plan) {
  size_t most = 0;
  for (const Pass& pass : plan.passes) {
    for (const Read& read : reads_of(pass)) {
      size_t strip = 0;
      size_t columns = 0;
      for (int y = 0; y < pass.height; y += kVectorLanes) {
        const Span rows = plan.axes[read.y_axis].sources_of(y, y + area_of(pass, 0, y).height);
        strip = std::max(strip, strip_vectors(rows));
      }
      for (int x = 0; x < pass.width; x += kTileWidth) {
        const Span pixels = plan.axes[read.x_axis].sources_of(x, x + area_of(pass, x, 0).width);
        columns = std::max(columns, column_vectors(pixels, read));
      }
      most = std::max(most, strip + columns);
    }
  }
  return (kFixedVectors + most) * kVectorLanes;
}

void compute_tile(const Tile& tile, const Frame& source, const Frame& output, float* scratch) {
  const Pass& pass = *tile.pass;
  const Area area = area_of(pass, tile.x, tile.y);
  auto* vectors = reinterpret_cast<Vector*>(scratch);
  const Buffers buffers{vectors, vectors + kLanes * kTileWidth, vectors + kFixedVectors, nullptr};

  for (int lane = 0; lane < lanes_written(pass); ++lane) {
    const Vector bias = Set(kFloats, pass.bias[lane]);
    for (int x = 0; x < kTileWidth; ++x) buffers.lanes[lane * kTileWidth + x] = bias;
  }

  for (const Read& read : reads_of(pass)) add_read(*tile.plan, read, source, area, buffers);

  const Vector* lanes = buffers.lanes;
  for (const Write& write : writes_of(pass)) {
    const auto store =
        write.shape.sample.type == SampleType::kByte ? write_lanes<uint8_t> : write_lanes<uint16_t>;
    store(write.shape, output.planes[write.plane], area, lanes);
    lanes += write.shape.channels * kTileWidth;
  }
}

const char* instruction_set() { return hwy::TargetName(HWY_TARGET); }

}  // namespace gs::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gs::cpu {

HWY_EXPORT(tile_height);
HWY_EXPORT(scratch_floats);
HWY_EXPORT(compute_tile);
HWY_EXPORT(instruction_set);

int tile_height() { return HWY_DYNAMIC_DISPATCH(tile_height)(); }

size_t scratch_floats(const Plan& plan) { return HWY_DYNAMIC_DISPATCH(scratch_floats)(plan); }

void compute_tile(const Tile& tile, const Frame& source, const Frame& output, float* scratch) {
  HWY_DYNAMIC_DISPATCH(compute_tile)(tile, source, output, scratch);
}

const char* instruction_set() { return HWY_DYNAMIC_DISPATCH(instruction_set)(); }

}  // namespace gs::cpu
#endif
