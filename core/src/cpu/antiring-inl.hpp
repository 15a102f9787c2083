// Pulls filtered values back between the samples that they lie among. Highway includes this once
// for each target.
#if defined(GS_CPU_ANTIRING_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GS_CPU_ANTIRING_INL
#undef GS_CPU_ANTIRING_INL
#else
#define GS_CPU_ANTIRING_INL
#endif

#include <algorithm>

#include "base/arithmetic.hpp"
#include "cpu/load-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gs::cpu::HWY_NAMESPACE {

class RingingLimiter {
 public:
  RingingLimiter(const Tile& tile, const Read& read, const PlaneView& plane, Scratch& scratch)
      : read_(read),
        plane_(plane),
        x_axis_(tile.stage->axes[read.x_axis]),
        y_axis_(tile.stage->axes[read.y_axis]),
        columns_(tile.columns) {
    for (int x = columns_.first; x < columns_.end(); ++x) pixels_ = join(pixels_, x_axis_.lobes[x]);
    const int vectors = ceil_div(pixels_.count * read.shape.channels, kStripSamples) * kSums;
    least_ = scratch.take(vectors);
    greatest_ = scratch.take(vectors);
  }

  // `row` is [channel][kRowVectors].
  void limit(int y, Vector* row) {
    find_extremes(y_axis_.lobes[y]);
    const int channels = read_.shape.channels;
    for (int channel = 0; channel < channels; ++channel) {
      const float* least = reinterpret_cast<const float*>(least_) + channel;
      const float* greatest = reinterpret_cast<const float*>(greatest_) + channel;
      auto* value = reinterpret_cast<float*>(row + channel * kRowVectors);
      for (int x = columns_.first; x < columns_.end(); ++x, ++value) {
        int sample = (x_axis_.lobes[x].first - pixels_.first) * channels;
        float low = least[sample];
        float high = greatest[sample];
        for (int left = x_axis_.lobes[x].count - 1; left > 0; --left) {
          sample += channels;
          low = std::min(low, least[sample]);
          high = std::max(high, greatest[sample]);
        }
        *value = limit_ringing(*value, low, high, read_.antiring);
      }
    }
  }

 private:
  void find_extremes(Span rows) {
    const int channels = read_.shape.channels;
    for (int row = rows.first; row < rows.end(); row += y_axis_.lobe_stride) {
      for (int done = 0; done < pixels_.count * channels; done += kStripSamples) {
        Vector strip[kSums];
        load_strip(read_, plane_, pixels_.first * channels + done, {row, 1}, strip);
        for (int i = 0, at = done / kVectorLanes; i < kSums; ++i, ++at) {
          least_[at] = row == rows.first ? strip[i] : Min(least_[at], strip[i]);
          greatest_[at] = row == rows.first ? strip[i] : Max(greatest_[at], strip[i]);
        }
      }
    }
  }

  const Read& read_;
  PlaneView plane_;
  const Axis& x_axis_;
  const Axis& y_axis_;
  Span columns_;
  Span pixels_;
  Vector* least_;  // [source sample], over the rows of the lobe
  Vector* greatest_;
};

}  // namespace gs::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
