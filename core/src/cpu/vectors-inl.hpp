// Vectors of floats, and how samples get into them. Highway includes this once for each target.
#if defined(GS_CPU_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GS_CPU_VECTORS_INL
#undef GS_CPU_VECTORS_INL
#else
#define GS_CPU_VECTORS_INL
#endif

#include <hwy/highway.h>

#include <cstring>

#include "cpu/tile.hpp"
#include "image/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace gs::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kFloats;
constexpr hn::RebindToSigned<decltype(kFloats)> kInts;
using Vector = hn::Vec<decltype(kFloats)>;
constexpr int kVectorLanes = static_cast<int>(hn::MaxLanes(kFloats));
constexpr int kRowVectors = kTileWidth / kVectorLanes;

// Hands out parts of a thread's working memory. Without any, it only counts.
class Scratch {
 public:
  explicit Scratch(float* memory) : memory_(reinterpret_cast<Vector*>(memory)) {}

  Vector* take(size_t vectors) {
    taken_ += vectors;
    return memory_ != nullptr ? memory_ + (taken_ - vectors) : nullptr;
  }

  size_t floats_taken() const { return taken_ * kVectorLanes; }

 private:
  Vector* memory_;
  size_t taken_ = 0;
};

// Words are moved as bytes, because a row may start at an odd address.
template <class Sample>
using SampleTag = hn::Rebind<Sample, decltype(kFloats)>;
template <class Sample>
using ByteTag = hn::Repartition<uint8_t, SampleTag<Sample>>;

// One vector of samples, with the centre taken off.
template <class Sample>
HWY_INLINE Vector load_samples(const uint8_t* from, const SampleFormat& format) {
  auto codes = PromoteTo(kInts, BitCast(SampleTag<Sample>(), LoadU(ByteTag<Sample>(), from)));
  if constexpr (sizeof(Sample) > 1) {
    codes = And(ShiftRightSame(codes, format.shift), Set(kInts, format.max_code()));
  }
  return ConvertTo(kFloats, Sub(codes, Set(kInts, format.centre())));
}

// A square of floats. Each round of unzipping moves one bit of the column's index into the row's.
HWY_INLINE void transpose(const Vector* from, ptrdiff_t from_stride, Vector* to,
                          ptrdiff_t to_stride) {
  constexpr int kHalf = kVectorLanes / 2;
  Vector rows[kVectorLanes];
  Vector unzipped[kVectorLanes];
#pragma GCC unroll 16
  for (int row = 0; row < kVectorLanes; ++row) rows[row] = from[row * from_stride];
#pragma GCC unroll 4
  for (int bit = 1; bit < kVectorLanes; bit *= 2) {
#pragma GCC unroll 8
    for (int pair = 0; pair < kHalf; ++pair) {
      unzipped[pair] = ConcatEven(kFloats, rows[2 * pair + 1], rows[2 * pair]);
      unzipped[kHalf + pair] = ConcatOdd(kFloats, rows[2 * pair + 1], rows[2 * pair]);
    }
#pragma GCC unroll 16
    for (int row = 0; row < kVectorLanes; ++row) rows[row] = unzipped[row];
  }
#pragma GCC unroll 16
  for (int row = 0; row < kVectorLanes; ++row) to[row * to_stride] = rows[row];
}

}  // namespace gs::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
