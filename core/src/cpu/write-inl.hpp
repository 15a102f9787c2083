// Rounds rows of values to whole codes, and stores them. Highway includes this once for each
// target.
#if defined(GS_CPU_WRITE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GS_CPU_WRITE_INL
#undef GS_CPU_WRITE_INL
#else
#define GS_CPU_WRITE_INL
#endif

#include <algorithm>

#include "cpu/vectors-inl.hpp"
#include "image/short_float.hpp"

HWY_BEFORE_NAMESPACE();
namespace gs::cpu::HWY_NAMESPACE {

// One channel of a row. Most are only another row, scaled, which spares them a trip through memory.
struct ScaledRow {
  const Vector* values = nullptr;
  float gain = 1;
  float bias = 0;

  HWY_INLINE Vector operator[](ptrdiff_t i) const {
    return MulAdd(values[i], Set(kFloats, gain), Set(kFloats, bias));
  }
};

// Adding 2^23 leaves the rounded code in the low bits.
HWY_INLINE auto round_to_codes(Vector values, int max_code) {
  const Vector clamped =
      Min(Max(values, Zero(kFloats)), Set(kFloats, static_cast<float>(max_code)));
  return BitCast(kWords, Add(clamped, Set(kFloats, 0x1p23F)));
}

// Highway's own conversions round differently from one release and target to the next.
template <class Sample>
HWY_INLINE auto to_short_floats(Vector values, SampleType type) {
  float floats[kVectorLanes];
  Sample samples[kVectorLanes];
  StoreU(values, kFloats, floats);
  for (int lane = 0; lane < kVectorLanes; ++lane)
    samples[lane] = to_short_float_bits(type, floats[lane]);
  return LoadU(SampleTag<Sample>(), samples);
}

template <class Sample>
HWY_INLINE auto to_samples(Vector values, const SampleFormat& format) {
  if constexpr (std::is_same_v<Sample, float>) {
    return values;
  } else if (sizeof(Sample) == 2 && format.is_short_float()) {
    return to_short_floats<Sample>(values, format.type);
  } else {
    auto codes = round_to_codes(values, format.max_code());
    if constexpr (sizeof(Sample) > 1) codes = ShiftLeftSame(codes, format.shift);
    return TruncateTo(SampleTag<Sample>(), codes);
  }
}

// Stores as many whole vectors of bytes as there are in the row, and returns their pixels. Merging
// four vectors before sorting the bytes takes far fewer shuffles than narrowing each.
HWY_INLINE int store_byte_runs(const ScaledRow row, int pixels, uint8_t* to) {
  constexpr int kRun = 4 * kVectorLanes;
  alignas(16) static constexpr uint8_t kByteOrder[] = {0, 4, 8,  12, 1, 5, 9,  13,
                                                       2, 6, 10, 14, 3, 7, 11, 15};
  int32_t word_order[kVectorLanes];
  for (int word = 0; word < kVectorLanes; ++word) {
    word_order[word] = word % (kVectorLanes / 4) * 4 + word / (kVectorLanes / 4);
  }
  const auto words = SetTableIndices(kWords, word_order);
  int done = 0;
  for (; done + kRun <= pixels; done += kRun) {
    const int first = done / kVectorLanes;
    auto merged = round_to_codes(row[first + 3], 255);
#pragma GCC unroll 3
    for (int i = 2; i >= 0; --i) {
      merged =
          Or(hn::ShiftLeft<8>(merged), And(round_to_codes(row[first + i], 255), Set(kWords, 0xFF)));
    }
    const auto blocks = TableLookupBytes(BitCast(kBytes, merged), LoadDup128(kBytes, kByteOrder));
    StoreU(BitCast(kBytes, TableLookupLanes(BitCast(kWords, blocks), words)), kBytes, to + done);
  }
  return done;
}

// Interleaves one vector from each of kChannels rows.
template <class Sample, int kChannels>
HWY_INLINE void store_pixels(const ScaledRow* rows, ptrdiff_t vector, const SampleFormat& format,
                             uint8_t* to) {
  constexpr SampleTag<Sample> kTag;
  hn::Vec<SampleTag<Sample>> samples[kChannels];
#pragma GCC unroll 4
  for (int channel = 0; channel < kChannels; ++channel) {
    samples[channel] = to_samples<Sample>(rows[channel][vector], format);
  }
  auto* packed = reinterpret_cast<Sample*>(to);  // these stores take any address
  if constexpr (kChannels == 1) {
    StoreU(samples[0], kTag, packed);
  } else if constexpr (kChannels == 2) {
    StoreInterleaved2(samples[0], samples[1], kTag, packed);
  } else if constexpr (kChannels == 3) {
    StoreInterleaved3(samples[0], samples[1], samples[2], kTag, packed);
  } else {
    StoreInterleaved4(samples[0], samples[1], samples[2], samples[3], kTag, packed);
  }
}

template <class Sample, int kChannels>
HWY_NOINLINE void write_row_as(const ScaledRow* channels, int pixels, const SampleFormat format,
                               uint8_t* to) {
  ScaledRow rows[kChannels];  // a copy, which no store can change
  std::copy_n(channels, kChannels, rows);
  constexpr size_t kVectorBytes = kVectorLanes * kChannels * sizeof(Sample);
  ptrdiff_t vector = 0;
  if constexpr (kVectorBytes == kVectorLanes)
    vector = store_byte_runs(rows[0], pixels, to) / kVectorLanes;
#pragma GCC unroll 4
  for (; vector < pixels / kVectorLanes; ++vector)
    store_pixels<Sample, kChannels>(rows, vector, format, to + vector * kVectorBytes);
  if (pixels % kVectorLanes == 0) return;
  uint8_t ragged[kVectorBytes];
  store_pixels<Sample, kChannels>(rows, vector, format, ragged);
  std::memcpy(to + vector * kVectorBytes, ragged,
              pixels % kVectorLanes * kChannels * sizeof(Sample));
}

template <class Sample, int kChannels>
HWY_NOINLINE void write_column_as(const ScaledRow* rows, int pixels, const SampleFormat format,
                                  uint8_t* to, ptrdiff_t step) {
  constexpr size_t kPixelBytes = kChannels * sizeof(Sample);
  uint8_t row[kTileWidth * kPixelBytes];
  write_row_as<Sample, kChannels>(rows, pixels, format, row);
  for (int x = 0; x < pixels; ++x) std::memcpy(to + x * step, row + x * kPixelBytes, kPixelBytes);
}

// Writes row y of a tile to one plane.
inline void write_row(const ScaledRow* rows, const Tile& tile, const TargetPlane& plane, int y) {
  const Target& target = tile.pass->target;
  const int pixels = tile.columns.count;
  uint8_t* to = plane.corner + y * plane.pitch + tile.columns.first * plane.step;

  constexpr int kRowsAhead = 4;
  if (!target.transposed && y + kRowsAhead < tile.rows.end())
    prefetch(to + kRowsAhead * plane.pitch, pixels * plane.step);
  with_sample(target.sample.is_short_float() ? SampleType::kWord : target.sample.type,
              [&](auto sample) {
                with_channels(target.plane_channels(), [&](auto channels) {
                  if (target.transposed) {
                    write_column_as<decltype(sample), channels()>(rows, pixels, target.sample, to,
                                                                  plane.step);
                  } else {
                    write_row_as<decltype(sample), channels()>(rows, pixels, target.sample, to);
                  }
                });
              });
}

}  // namespace gs::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
