// Resamples one read onto the rows of a tile. Highway includes this once for each target.
//
// Rows are made in batches, as many as a vector has lanes. A batch is transposed, so that filtering
// along the rows is the same loop as filtering down: a weight times a vector, with no gathering,
// whatever the ratio and the interleaving. Transposing is dear, so it is done on the side that has
// fewer rows: filtering down comes first when shrinking, and last when enlarging.
#if defined(GS_CPU_RESAMPLE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GS_CPU_RESAMPLE_INL
#undef GS_CPU_RESAMPLE_INL
#else
#define GS_CPU_RESAMPLE_INL
#endif

#include <algorithm>

#include "base/arithmetic.hpp"
#include "cpu/filter-inl.hpp"
#include "cpu/tile.hpp"

HWY_BEFORE_NAMESPACE();
namespace gs::cpu::HWY_NAMESPACE {

class Resampler {
 public:
  Resampler(const Plan& plan, const Read& read, const PlaneView& plane, const Tile& tile,
            Scratch& scratch)
      : shape_(read.shape),
        plane_(plane),
        x_axis_(plan.axes[read.x_axis]),
        y_axis_(plan.axes[read.y_axis]),
        columns_(tile.columns),
        pixels_(x_axis_.sources_of(columns_.first, columns_.end())),
        down_last_(y_axis_.length() >= y_axis_.source_length && y_axis_.taps <= kMaxLateTaps),
        rows_(down_last_ ? y_axis_.sources_of(tile.rows.first, tile.rows.end()) : tile.rows),
        slots_(down_last_ ? ceil_div(y_axis_.taps - 1, kVectorLanes) + 1 : 1),
        strip_(scratch.take(kSums * most_source_rows())),
        transposed_(scratch.take(round_up(pixels_.count * shape_.channels, kStripSamples))),
        batches_(scratch.take(slots_ * kVectorLanes * row_stride())),
        finished_(scratch.take(row_stride())) {
    std::ranges::fill(held_, -1);
  }

  // One channel of output row y, valid until another row is asked for.
  const Vector* row(int y, int channel) {
    if (!down_last_) return batch_row(y) + channel * kRowVectors;

    const Vector* rows[kMaxLateTaps];
    for (int tap = 0; tap < y_axis_.taps; ++tap) {
      rows[tap] = batch_row(y_axis_.first[y] + tap) + channel * kRowVectors;
    }
    if (y_axis_.taps == 1) return rows[0];
    Vector* finished = finished_ + channel * kRowVectors;
    sum_rows({rows, y_axis_.weights_of(y).data(), y_axis_.taps}, 0, columns_.count, finished);
    return finished;
  }

 private:
  // Source samples of a row that are loaded in one go.
  static constexpr int kStripSamples = kSums * kVectorLanes;
  static constexpr int kMaxLateTaps = 32;

  // The spare vector keeps a batch's rows out of each other's cache sets.
  int row_stride() const { return shape_.channels * kRowVectors + 1; }

  Span batch_at(int index) const {
    const int first = rows_.first + index * kVectorLanes;
    return {first, std::min(kVectorLanes, rows_.end() - first)};
  }

  Span sources_of(Span batch) const {
    return down_last_ ? batch : y_axis_.sources_of(batch.first, batch.end());
  }

  int most_source_rows() const {
    int most = kVectorLanes;
    for (int index = 0; index < ceil_div(rows_.count, kVectorLanes); ++index) {
      most = std::max(most, sources_of(batch_at(index)).count);
    }
    return most;
  }

  const Vector* batch_row(int row) {
    const int index = (row - rows_.first) / kVectorLanes;
    const int slot = slots_ <= 2 ? index & (slots_ - 1) : index % slots_;
    Vector* rows = batches_ + slot * kVectorLanes * row_stride();
    if (held_[slot] != index) {
      held_[slot] = index;
      transpose_batch(batch_at(index));
      for (int channel = 0; channel < shape_.channels; ++channel) filter_along(channel, rows);
    }
    return rows + (row - rows_.first) % kVectorLanes * row_stride();
  }

  HWY_NOINLINE void transpose_batch(Span batch) {
    const Span sources = sources_of(batch);
    for (int done = 0; done < pixels_.count * shape_.channels; done += kStripSamples) {
      const int first_sample = pixels_.first * shape_.channels + done;
      with_sample(shape_.sample.type,
                  [&](auto sample) { load_strip<decltype(sample)>(first_sample, sources); });
      Vector filtered[kVectorLanes * kSums];
      if (!down_last_) filter_down(batch, sources, filtered);
      for (int i = 0; i < kSums; ++i) {
        transpose((down_last_ ? strip_ : filtered) + i, kSums,
                  transposed_ + done + i * kVectorLanes, 1);
      }
    }
  }

  template <class Sample>
  void load_strip(int first_sample, Span rows) {
    constexpr size_t kVectorBytes = kVectorLanes * sizeof(Sample);
    const SampleFormat format = shape_.sample;
    const PlaneView plane = plane_;
    const size_t offset = first_sample * sizeof(Sample);
    const size_t bytes_left = shape_.row_bytes() - offset;
    uint8_t ragged[kSums * kVectorBytes] = {};
    Vector* to = strip_;
    for (int row = rows.first; row < rows.end(); ++row) {
      const uint8_t* from = plane.row(row) + offset;
      if (bytes_left < sizeof ragged) {
        std::memcpy(ragged, from, bytes_left);
        from = ragged;
      } else {
        // The hardware follows too few rows at once to fetch ahead by itself.
        __builtin_prefetch(from + std::min(2 * sizeof ragged, bytes_left - 1));
      }
      for (int i = 0; i < kSums; ++i) *to++ = load_samples<Sample>(from + i * kVectorBytes, format);
    }
  }

  void filter_down(Span batch, Span sources, Vector* filtered) const {
    for (int row = 0; row < kVectorLanes; ++row) {
      const int y = batch.first + std::min(row, batch.count - 1);
      const float* weights = y_axis_.weights_of(y).data();
      const Vector* values = strip_ + (y_axis_.first[y] - sources.first) * kSums;
      const Terms terms{{weights, weights, weights, weights},
                        {values, values + 1, values + 2, values + 3},
                        kSums};
      weighted_sums(terms, y_axis_.taps, filtered + row * kSums);
    }
  }

  HWY_NOINLINE void filter_along(int channel, Vector* rows) const {
    const int channels = shape_.channels;
    const int taps = x_axis_.taps;
    const int last = columns_.end() - 1;
    const int* first = x_axis_.first.data();
    const float* weights = x_axis_.weights.data();
    const Vector* values = transposed_ + channel;
    const int first_pixel = pixels_.first;
    Vector* to = rows + channel * kRowVectors;
    for (int left = columns_.first; left <= last; left += kVectorLanes) {
      Vector square[kVectorLanes];
      for (int done = 0; done < kVectorLanes; done += kSums) {
        Terms terms{{}, {}, channels};
#pragma GCC unroll 4
        for (int i = 0; i < kSums; ++i) {
          const ptrdiff_t x = std::min(left + done + i, last);
          terms.weights[i] = weights + x * taps;
          terms.values[i] = values + (first[x] - first_pixel) * channels;
        }
        weighted_sums(terms, taps, square + done);
      }
      transpose(square, 1, to++, row_stride());
    }
  }

  const PlaneShape& shape_;
  PlaneView plane_;
  const Axis& x_axis_;
  const Axis& y_axis_;
  Span columns_;
  Span pixels_;  // of the source, that the columns need
  bool down_last_;
  Span rows_;  // that the batches cover: the source's if down_last_, else the output's
  int slots_;
  int held_[kMaxLateTaps / kVectorLanes + 1];  // [slot]: the batch in it
  Vector* strip_;                              // [source row][kSums]
  Vector* transposed_;                         // [source sample], a batch's rows in each
  Vector* batches_;                            // [slot][row][channel][kRowVectors]
  Vector* finished_;                           // [channel][kRowVectors]
};

}  // namespace gs::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
