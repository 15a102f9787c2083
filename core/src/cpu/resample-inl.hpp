// Resamples one read onto the rows of a tile. Highway includes this once for each target.
//
// Rows are made in batches, as many as a vector has lanes. A batch is transposed, so that filtering
// along the rows is the same loop as filtering down: a weight times a vector, with no gathering,
// whatever the ratio and the interleaving. Transposing is dear, so it is done on the side that has
// fewer rows: filtering down comes first when shrinking, and last when enlarging. Where the columns
// are only copied, nothing is transposed.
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
        x_taps_(tile.column_taps[read.x_axis]),
        y_axis_(tile.stage->axes[read.y_axis]),
        columns_(tile.columns),
        copies_(x_taps_.are_copied && !read.weighting.is_on() && y_axis_.taps <= kMaxLateTaps),
        pixels_(source_columns()),
        down_last_(copies_ || (y_axis_.step <= 1 && y_axis_.taps <= kMaxLateTaps)),
        rows_(down_last_ ? y_axis_.sources_of(tile.rows.first, tile.rows.end()) : tile.rows),
        slots_(down_last_ ? ceil_div(y_axis_.taps - 1, kVectorLanes) + 1 : 1),
        strip_(scratch.take(kSums * most_source_rows())),
        transposed_(scratch.take(shape_.channels * channel_stride())),
        batches_(scratch.take(slots_ * kVectorLanes * row_stride())),
        finished_(scratch.take(row_stride())) {
    std::ranges::fill(held_, -1);
  }

  // Output row y as [channel][kRowVectors]. The caller may change it, until it asks for the next.
  Vector* row(int y) {
    if (!down_last_) return batch_row(y);
    if (copies_ && y_axis_.taps == 1) {
      load_row(shape_, plane_, pixels_, y_axis_.first[y], finished_);
      return finished_;
    }

    const int taps = y_axis_.taps;
    const Vector* rows[kMaxLateTaps];
    for (int tap = 0, row = y_axis_.first[y]; tap < taps; ++tap, ++row) {
      const bool follows = tap > 0 && (row - rows_.first) % kVectorLanes != 0;
      rows[tap] = follows ? rows[tap - 1] + row_stride() : batch_row(row);
    }
    for (int channel = 0; channel < shape_.channels; ++channel) {
      sum_rows({rows, y_axis_.weights_of(y).data(), taps}, 0, columns_.count,
               finished_ + channel * kRowVectors);
      for (int tap = 0; tap < taps; ++tap) rows[tap] += kRowVectors;
    }
    return finished_;
  }

 private:
  static constexpr int kColumnRun = std::max(kSums, kVectorLanes);
  static_assert(kColumnGrain % kColumnRun == 0);
  static constexpr int kMaxLateTaps = 32;

  // Strips start on a grain, since a vector that straddles two cache lines loads at half the speed.
  Span source_columns() const {
    if (copies_) return {x_axis_.first[columns_.first], columns_.count};
    const Span needed = x_axis_.sources_of(columns_.first, columns_.end());
    return join(needed, {round_down(needed.first, kColumnGrain), 1});
  }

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
    if (std::exchange(held_[slot], index) != index) make_batch(batch_at(index), rows);
    return rows + (row - rows_.first) % kVectorLanes * row_stride();
  }

  void make_batch(Span batch, Vector* rows) {
    if (copies_) {
      for (int row = 0; row < batch.count; ++row)
        load_row(shape_, plane_, pixels_, batch.first + row, rows + row * row_stride());
      return;
    }
    transpose_batch(batch);
    for (int channel = 0; channel < shape_.channels; ++channel) filter_along(channel, rows);
  }

  HWY_NOINLINE void transpose_batch(Span batch) {
    const Span sources = sources_of(batch);
    for (int done = 0; done < pixels_.count * shape_.channels; done += kStripSamples) {
      const int first_sample = pixels_.first * shape_.channels + done;
      const bool is_read_in_place = !down_last_ && is_stored_as_loaded(read_, first_sample);
      if (!is_read_in_place) load_strip(read_, plane_, first_sample, sources, strip_);
      Vector filtered[kVectorLanes * kSums];
      if (!down_last_) {
        const PlaneView stored{plane_.row(sources.first) + first_sample * sizeof(float),
                               plane_.pitch};
        const PlaneView loaded{reinterpret_cast<uint8_t*>(strip_), kSums * sizeof(Vector)};
        filter_down(batch, sources, is_read_in_place ? stored : loaded, filtered);
      }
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

  HWY_INLINE void filter_down(Span batch, Span sources, const PlaneView strip,
                              Vector* filtered) const {
    for (int row = 0; row < kVectorLanes; ++row) {
      const int y = batch.first + std::min(row, batch.count - 1);
      weighted_sums(TermsDown{y_axis_.weights_of(y).data(),
                              {strip.row(y_axis_.first[y] - sources.first), strip.pitch}},
                    y_axis_.taps, filtered + row * kSums);
    }
  }

  HWY_NOINLINE void filter_along(int channel, Vector* rows) const {
    const int taps = x_axis_.taps;
    const int stride = row_stride();
    Vector* to = rows + channel * kRowVectors;
    TermsAlong terms{&x_taps_.weights[static_cast<size_t>(columns_.first) * taps],
                     transposed_ + channel * channel_stride(), &x_taps_.first[columns_.first],
                     pixels_.first};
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
  const ColumnTaps& x_taps_;
  const Axis& y_axis_;
  Span columns_;
  bool copies_;
  Span pixels_;  // of the source, that the columns need
  bool down_last_;
  Span rows_;  // that the batches cover: the source's if down_last_, else the output's
  int slots_;
  int held_[kMaxLateTaps / kVectorLanes + 1];  // [slot]: the batch in it
  Vector* strip_;                              // [source row][kSums]
  Vector* transposed_;                         // [channel][source pixel], a batch's rows in each
  Vector* batches_;                            // [slot][row][channel][kRowVectors]
  Vector* finished_;                           // [channel][kRowVectors]
};

}  // namespace gs::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
