// Weighted sums of vectors. Highway includes this once for each target.
#if defined(GS_CPU_FILTER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GS_CPU_FILTER_INL
#undef GS_CPU_FILTER_INL
#else
#define GS_CPU_FILTER_INL
#endif

#include <algorithm>

#include "cpu/vectors-inl.hpp"
#include "plan/pass.hpp"

HWY_BEFORE_NAMESPACE();
namespace gs::cpu::HWY_NAMESPACE {

// Sums that run side by side, to hide the latency of a multiply-add.
constexpr int kSums = 4;

// sums[i] = the sum over k of weights[i][k] * values[i][k * stride]
struct Terms {
  const float* weights[kSums];
  const Vector* values[kSums];
  int stride;
};

HWY_INLINE void sum_taps(const Terms& terms, int begin, int end, Vector (&sums)[kSums]) {
#pragma GCC unroll 4
  for (Vector& sum : sums) sum = Zero(kFloats);
  for (ptrdiff_t tap = begin; tap < end; ++tap) {
#pragma GCC unroll 4
    for (int i = 0; i < kSums; ++i) {
      const Vector weight = Set(kFloats, terms.weights[i][tap]);
      sums[i] = MulAdd(weight, terms.values[i][tap * terms.stride], sums[i]);
    }
  }
}

// Adds runs of taps by Kahan's summation.
HWY_NOINLINE inline void sum_many_taps(const Terms terms, int taps, Vector* sums) {
  Vector lost[kSums];
  for (int i = 0; i < kSums; ++i) sums[i] = lost[i] = Zero(kFloats);
  for (int begin = 0; begin < taps; begin += kMaxPlainSumTaps) {
    Vector runs[kSums];
    sum_taps(terms, begin, std::min(begin + kMaxPlainSumTaps, taps), runs);
    for (int i = 0; i < kSums; ++i) {
      const Vector addend = Add(runs[i], lost[i]);
      const Vector total = Add(sums[i], addend);
      lost[i] = Sub(addend, Sub(total, sums[i]));
      sums[i] = total;
    }
  }
}

HWY_INLINE void weighted_sums(const Terms& terms, int taps, Vector* results) {
  if (HWY_UNLIKELY(taps > kMaxPlainSumTaps)) return sum_many_taps(terms, taps, results);
  Vector sums[kSums];
  sum_taps(terms, 0, taps, sums);
#pragma GCC unroll 4
  for (int i = 0; i < kSums; ++i) results[i] = sums[i];
}

struct WeightedRows {
  const Vector* const* rows;
  const float* weights;
  int count;
};

// Makes at least `pixels` of bias + the sum of the weighted rows.
HWY_INLINE void sum_rows(const WeightedRows terms, float bias, int pixels, Vector* result) {
  constexpr int kAtOnce = 2 * kSums;
  static_assert(kRowVectors % kAtOnce == 0);
  for (ptrdiff_t done = 0; done * kVectorLanes < pixels; done += kAtOnce) {
    Vector sums[kAtOnce];
#pragma GCC unroll 8
    for (Vector& sum : sums) sum = Set(kFloats, bias);
    for (int term = 0; term < terms.count; ++term) {
      const Vector weight = Set(kFloats, terms.weights[term]);
      const Vector* values = terms.rows[term] + done;
#pragma GCC unroll 8
      for (int i = 0; i < kAtOnce; ++i) sums[i] = MulAdd(weight, values[i], sums[i]);
    }
#pragma GCC unroll 8
    for (int i = 0; i < kAtOnce; ++i) result[done + i] = sums[i];
  }
}

}  // namespace gs::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
