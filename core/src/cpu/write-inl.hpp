// Rounds rows of levels to codes, and stores them. Highway includes this once for each target.
#if defined(GS_CPU_WRITE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GS_CPU_WRITE_INL
#undef GS_CPU_WRITE_INL
#else
#define GS_CPU_WRITE_INL
#endif

#include "cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gs::cpu::HWY_NAMESPACE {

// 1 is the highest code.
template <class Sample>
HWY_INLINE auto to_samples(Vector levels, const SampleFormat& format) {
  constexpr hn::RebindToUnsigned<decltype(kFloats)> kWords;
  const Vector clamped = Min(Max(levels, Zero(kFloats)), Set(kFloats, 1));
  // Adding 2^23 leaves the rounded code in the low bits.
  auto codes = BitCast(kWords, MulAdd(clamped, Set(kFloats, static_cast<float>(format.max_code())),
                                      Set(kFloats, 0x1p23F)));
  if constexpr (sizeof(Sample) > 1) codes = ShiftLeftSame(codes, format.shift);
  return TruncateTo(SampleTag<Sample>(), codes);
}

// Interleaves one vector from each of kChannels lanes.
template <class Sample, int kChannels>
HWY_INLINE void store_pixels(const Vector* lanes, const SampleFormat& format, Sample* to) {
  constexpr SampleTag<Sample> kTag;
  hn::Vec<SampleTag<Sample>> samples[kChannels];
#pragma GCC unroll 4
  for (int channel = 0; channel < kChannels; ++channel) {
    samples[channel] = to_samples<Sample>(lanes[channel * kRowVectors], format);
  }
  if constexpr (kChannels == 1) {
    StoreU(samples[0], kTag, to);
  } else if constexpr (kChannels == 2) {
    StoreInterleaved2(samples[0], samples[1], kTag, to);
  } else if constexpr (kChannels == 3) {
    StoreInterleaved3(samples[0], samples[1], samples[2], kTag, to);
  } else {
    StoreInterleaved4(samples[0], samples[1], samples[2], samples[3], kTag, to);
  }
}

template <class Sample, int kChannels>
HWY_NOINLINE void write_row_as(const Vector* lanes, int pixels, const SampleFormat format,
                               uint8_t* to) {
  Sample packed[kVectorLanes * kChannels];
  for (; pixels >= kVectorLanes; pixels -= kVectorLanes, to += sizeof packed) {
    store_pixels<Sample, kChannels>(lanes++, format, packed);
    std::memcpy(to, packed, sizeof packed);
  }
  if (pixels == 0) return;
  store_pixels<Sample, kChannels>(lanes, format, packed);
  std::memcpy(to, packed, pixels * kChannels * sizeof(Sample));
}

// `lanes` is [channel][kRowVectors].
inline void write_row(const Vector* lanes, const PlaneShape& shape, const PlaneView& plane,
                      Span columns, int y) {
  constexpr int kCacheLine = 64;
  constexpr int kRowsAhead = 4;
  const int offset = columns.first * shape.pixel_bytes();
  const uint8_t* later = plane.row(std::min(y + kRowsAhead, shape.height - 1)) + offset;
  for (int byte = 0; byte < columns.count * shape.pixel_bytes(); byte += kCacheLine) {
    __builtin_prefetch(later + byte, 1);
  }
  with_sample(shape.sample.type, [&](auto sample) {
    with_channels(shape.channels, [&](auto channels) {
      write_row_as<decltype(sample), channels()>(lanes, columns.count, shape.sample,
                                                 plane.row(y) + offset);
    });
  });
}

}  // namespace gs::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
