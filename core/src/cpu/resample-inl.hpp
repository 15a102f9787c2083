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
#include <utility>

#include "base/arithmetic.hpp"
#include "cpu/filter-inl.hpp"
#include "cpu/load-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gs::cpu::HWY_NAMESPACE {

class Resampler {
 public:
  Resampler(const Tile& tile, const Read& read, const PlaneView& plane, Scratch& scratch)
      : read_(read),
        shape_(read.shape),
        plane_(plane),
        x_axis_(tile.stage->axes[read.x_axis]),
        y_axis_(tile.stage->axes[read.y_axis]),
        columns_(tile.columns),
        pixels_(x_axis_.sources_of(columns_.first, columns_.end())),
        down_last_(y_axis_.step <= 1 && y_axis_.taps <= kMaxLateTaps),
        rows_(down_last_ ? y_axis_.sources_of(tile.rows.first, tile.rows.end()) : tile.rows),
        slots_(down_last_ ? ceil_div(y_axis_.taps - 1, kVectorLanes) + 1 : 1),
        strip_(scratch.take(kSums * most_source_rows())),
        transposed_(scratch.take(shape_.channels * channel_stride())),
        batches_(scratch.take(slots_ * kVectorLanes * row_stride())),
        finished_(scratch.take(row_stride())),
        weights_(reinterpret_cast<float*>(
            scratch.take(padded_columns() / kVectorLanes * x_axis_.taps))) {
    std::ranges::fill(held_, -1);
    if (weights_ != nullptr) arrange_columns();
  }

  // Output row y as [channel][kRowVectors]. The caller may change it, until it asks for the next.
  Vector* row(int y) {
    if (!down_last_) return batch_row(y);

    const Vector* rows[kMaxLateTaps];
    for (int tap = 0; tap < y_axis_.taps; ++tap) rows[tap] = batch_row(y_axis_.first[y] + tap);
    for (int channel = 0; channel < shape_.channels; ++channel) {
      sum_rows({rows, y_axis_.weights_of(y).data(), y_axis_.taps}, 0, columns_.count,
               finished_ + channel * kRowVectors);
      for (int tap = 0; tap < y_axis_.taps; ++tap) rows[tap] += kRowVectors;
    }
    return finished_;
  }

 private:
  static constexpr int kColumnRun = std::max(kSums, kVectorLanes);
  static constexpr int kMaxLateTaps = 32;

  int padded_columns() const { return round_up(columns_.count, kColumnRun); }
  int channel_stride() const { return pixels_.count + kStripSamples; }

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

  Vector* batch_row(int row) {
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
      load_strip(read_, plane_, first_sample, sources, strip_);
      Vector filtered[kVectorLanes * kSums];
      if (!down_last_) filter_down(batch, sources, filtered);
      transpose_strip(down_last_ ? strip_ : filtered, done);
    }
  }

  // Sorts the strip's samples, which follow `done` others, into their channels.
  void transpose_strip(const Vector* strip, int done) {
    const int channels = shape_.channels;
    if (channels == 1) {
      for (int i = 0; i < kSums; ++i)
        transpose(strip + i, kSums, transposed_ + done + i * kVectorLanes, 1);
      return;
    }
    Vector samples[kStripSamples];
    for (int i = 0; i < kSums; ++i) transpose(strip + i, kSums, samples + i * kVectorLanes, 1);
    for (int first = 0; first < channels; ++first) {
      Vector* to =
          transposed_ + (done + first) % channels * channel_stride() + (done + first) / channels;
      for (int sample = first; sample < kStripSamples; sample += channels) *to++ = samples[sample];
    }
  }

  void filter_down(Span batch, Span sources, Vector* filtered) const {
    for (int row = 0; row < kVectorLanes; ++row) {
      const int y = batch.first + std::min(row, batch.count - 1);
      const Vector* values = strip_ + (y_axis_.first[y] - sources.first) * kSums;
      weighted_sums(TermsDown{y_axis_.weights_of(y).data(), values}, y_axis_.taps,
                    filtered + row * kSums);
    }
  }

  // Lays the columns' taps out as filter_along reads them, repeating the last to fill a run.
  void arrange_columns() {
    const int taps = x_axis_.taps;
    for (int column = 0; column < padded_columns(); ++column) {
      const int x = columns_.first + std::min(column, columns_.count - 1);
      first_[column] = x_axis_.first[x] - pixels_.first;
      float* to = weights_ + static_cast<ptrdiff_t>(column / kSums) * kSums * taps + column % kSums;
      for (const float weight : x_axis_.weights_of(x)) *std::exchange(to, to + kSums) = weight;
    }
  }

  HWY_NOINLINE void filter_along(int channel, Vector* rows) const {
    const int taps = x_axis_.taps;
    const int stride = row_stride();
    Vector* to = rows + channel * kRowVectors;
    TermsAlong terms{weights_, transposed_ + channel * channel_stride(), first_};
    for (int left = padded_columns(); left > 0; left -= kColumnRun) {
      Vector sums[kColumnRun];
      for (int done = 0; done < kColumnRun; done += kSums) {
        weighted_sums(terms, taps, sums + done);
        terms.weights += static_cast<ptrdiff_t>(taps) * kSums;
        terms.first += kSums;
      }
      for (int done = 0; done < kColumnRun; done += kVectorLanes) {
        transpose(sums + done, 1, to++, stride);
      }
    }
  }

  const Read& read_;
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
  Vector* transposed_;                         // [channel][source pixel], a batch's rows in each
  Vector* batches_;                            // [slot][row][channel][kRowVectors]
  Vector* finished_;                           // [channel][kRowVectors]
  float* weights_;                             // [run of kSums columns][tap][column]
  int first_[kTileWidth];
};

}  // namespace gs::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
