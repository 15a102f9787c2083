// Turns stored samples into floats, centred and weighted. Highway includes this once for each
// target.
#if defined(GS_CPU_LOAD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GS_CPU_LOAD_INL
#undef GS_CPU_LOAD_INL
#else
#define GS_CPU_LOAD_INL
#endif

#include <algorithm>

#include "cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gs::cpu::HWY_NAMESPACE {

// Samples of a row that are loaded in one go.
constexpr int kStripSamples = kSums * kVectorLanes;

template <class Sample>
HWY_INLINE Vector to_centred(hn::Vec<SampleTag<Sample>> stored, const SampleFormat& format) {
  if constexpr (std::is_same_v<Sample, float>) {
    return stored;
  } else {
    auto codes = PromoteTo(kInts, stored);
    if constexpr (sizeof(Sample) > 1) {
      codes = And(ShiftRightSame(codes, format.shift), Set(kInts, format.max_code()));
    }
    return ConvertTo(kFloats, Sub(codes, Set(kInts, format.centre())));
  }
}

template <class Sample>
HWY_INLINE Vector load_samples(const uint8_t* from, const SampleFormat& format) {
  // As bytes, because a row may start at an odd address.
  return to_centred<Sample>(
      BitCast(SampleTag<Sample>(), LoadU(hn::Repartition<uint8_t, SampleTag<Sample>>(), from)),
      format);
}

template <class Sample>
void load_strip_as(const PlaneShape& shape, const PlaneView plane, int first_sample, Span rows,
                   Vector* to) {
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
      for (size_t line = 0; line < sizeof ragged; line += kCacheLineBytes)
        __builtin_prefetch(from + std::min(2 * sizeof ragged + line, bytes_left - 1));
    }
    for (int i = 0; i < kSums; ++i) *to++ = load_samples<Sample>(from + i * kVectorBytes, format);
  }
}

// Sorts one vector of pixels into the rows of their channels.
template <class Sample, int kChannels>
HWY_INLINE void load_pixels(const uint8_t* from, const SampleFormat& format, Vector* rows) {
  if constexpr (kChannels == 1) {
    *rows = load_samples<Sample>(from, format);
  } else {
    constexpr SampleTag<Sample> kTag;
    const auto* packed = reinterpret_cast<const Sample*>(from);  // these loads take any address
    hn::Vec<SampleTag<Sample>> stored[kChannels];
    if constexpr (kChannels == 2) {
      LoadInterleaved2(kTag, packed, stored[0], stored[1]);
    } else if constexpr (kChannels == 3) {
      LoadInterleaved3(kTag, packed, stored[0], stored[1], stored[2]);
    } else {
      LoadInterleaved4(kTag, packed, stored[0], stored[1], stored[2], stored[3]);
    }
#pragma GCC unroll 4
    for (int channel = 0; channel < kChannels; ++channel)
      rows[channel * kRowVectors] = to_centred<Sample>(stored[channel], format);
  }
}

template <class Sample, int kChannels>
HWY_NOINLINE void load_row_as(const uint8_t* from, int pixels, const SampleFormat format,
                              Vector* rows) {
  constexpr size_t kPixelBytes = kChannels * sizeof(Sample);
#pragma GCC unroll 4
  for (; pixels >= kVectorLanes; pixels -= kVectorLanes, from += kVectorLanes * kPixelBytes)
    load_pixels<Sample, kChannels>(from, format, rows++);
  if (pixels == 0) return;
  uint8_t ragged[kVectorLanes * kPixelBytes] = {};
  std::memcpy(ragged, from, pixels * kPixelBytes);
  load_pixels<Sample, kChannels>(ragged, format, rows);
}

// Fills [channel][kRowVectors], with no weighting.
inline void load_row(const PlaneShape& shape, const PlaneView& plane, Span pixels, int y,
                     Vector* rows) {
  constexpr int kRowsAhead = 4;
  const int offset = pixels.first * shape.pixel_bytes();
  prefetch(plane.row(std::min(y + kRowsAhead, shape.height - 1)) + offset,
           pixels.count * shape.pixel_bytes());
  with_sample(shape.sample.type, [&](auto sample) {
    with_channels(shape.channels, [&](auto channels) {
      load_row_as<decltype(sample), channels()>(plane.row(y) + offset, pixels.count, shape.sample,
                                                rows);
    });
  });
}

// Each vector holds whole pixels. Alpha's own lanes get the weight itself.
inline void weight_by_alpha(const Read& read, Vector* samples, int count) {
  const auto lanes = Iota(kInts, 0);
  const auto alpha_lanes =
      Add(AndNot(Set(kInts, read.shape.channels - 1), lanes), Set(kInts, read.weighting.channel));
  const auto is_alpha = RebindMask(kFloats, Eq(lanes, alpha_lanes));
  const auto alpha_of = IndicesFromVec(kFloats, alpha_lanes);
  const Vector centre = Set(kFloats, static_cast<float>(read.shape.sample.centre()));
  const Vector least = Set(kFloats, read.weighting.least);
  const Vector black = Set(kFloats, read.weighting.black);
  for (int i = 0; i < count; ++i) {
    const Vector weights = Max(Add(TableLookupLanes(samples[i], alpha_of), centre), least);
    samples[i] = IfThenElse(is_alpha, weights, Mul(Sub(samples[i], black), weights));
  }
}

// Fills [row][kSums], starting at the first sample of a pixel if the read is weighted.
inline void load_strip(const Read& read, const PlaneView& plane, int first_sample, Span rows,
                       Vector* to) {
  with_sample(read.shape.sample.type, [&](auto sample) {
    load_strip_as<decltype(sample)>(read.shape, plane, first_sample, rows, to);
  });
  if (read.weighting.is_on()) weight_by_alpha(read, to, rows.count * kSums);
}

// Whether load_strip() would only copy whole vectors.
inline bool is_stored_as_loaded(const Read& read, int first_sample) {
  return read.shape.sample.type == SampleType::kFloat && !read.weighting.is_on() &&
         first_sample + kStripSamples <= read.shape.width * read.shape.channels;
}

// Undoes the weighting of a filtered row, which is [channel][kRowVectors].
inline void divide_by_alpha(const Read& read, Vector* row, int pixels) {
  const Vector centre = Set(kFloats, static_cast<float>(read.shape.sample.centre()));
  for (int i = 0; i * kVectorLanes < pixels; ++i) {
    const Vector weights = row[read.weighting.channel * kRowVectors + i];
    const Vector gain = IfThenZeroElse(Eq(weights, Zero(kFloats)), Div(Set(kFloats, 1), weights));
    const Vector alpha =
        IfThenZeroElse(Lt(Abs(weights), Set(kFloats, read.weighting.transparent_below())), weights);
    for (int channel = 0; channel < read.shape.channels; ++channel) {
      Vector& value = row[channel * kRowVectors + i];
      value = channel == read.weighting.channel
                  ? Sub(alpha, centre)
                  : MulAdd(value, gain, Set(kFloats, read.weighting.black));
    }
  }
}

}  // namespace gs::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
