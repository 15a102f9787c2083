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

// Both kinds of terms give sum i its weight and its value at each tap.

// Neighbouring vectors of the same rows, with the same weights.
struct TermsDown {
  const float* weights;
  PlaneView values;  // a row of floats for each tap

  float weight(int /*i*/, ptrdiff_t tap) const { return weights[tap]; }
  Vector value(int i, ptrdiff_t tap) const {
    return BitCast(kFloats, LoadU(kBytes, values.data + tap * values.pitch + i * sizeof(Vector)));
  }
};

// Neighbouring outputs, each with weights and a first value of its own.
struct TermsAlong {
  const float* weights;  // [tap][kSums]
  const Vector* values;
  const int* first;
  int origin;  // of `values`

  float weight(int i, ptrdiff_t tap) const { return weights[tap * kSums + i]; }
  Vector value(int i, ptrdiff_t tap) const { return (values + (first[i] - origin))[tap]; }
};

template <class Terms>
HWY_INLINE void sum_taps(const Terms terms, int begin, int end, Vector (&sums)[kSums]) {
#pragma GCC unroll 8
  for (Vector& sum : sums) sum = Zero(kFloats);
  for (ptrdiff_t tap = begin; tap < end; ++tap) {
#pragma GCC unroll 8
    for (int i = 0; i < kSums; ++i) {
      sums[i] = MulAdd(Set(kFloats, terms.weight(i, tap)), terms.value(i, tap), sums[i]);
    }
  }
}

// Adds runs of taps by Kahan's summation.
template <class Terms>
HWY_NOINLINE void sum_many_taps(const Terms terms, int taps, Vector* sums) {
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

template <class Terms>
HWY_INLINE void weighted_sums(const Terms terms, int taps, Vector* results) {
  if (HWY_UNLIKELY(taps > kMaxPlainSumTaps)) return sum_many_taps(terms, taps, results);
  Vector sums[kSums];
  sum_taps(terms, 0, taps, sums);
#pragma GCC unroll 8
  for (int i = 0; i < kSums; ++i) results[i] = sums[i];
}

struct WeightedRows {
  const Vector* const* rows;
  const float* weights;
  int count;
};

// Makes at least `pixels` of bias + the sum of the weighted rows.
HWY_INLINE void sum_rows(const WeightedRows terms, float bias, int pixels, Vector* result) {
  static_assert(kRowVectors % kSums == 0);
  for (ptrdiff_t done = 0; done * kVectorLanes < pixels; done += kSums) {
    Vector sums[kSums];
#pragma GCC unroll 8
    for (Vector& sum : sums) sum = Set(kFloats, bias);
    for (int term = 0; term < terms.count; ++term) {
      const Vector weight = Set(kFloats, terms.weights[term]);
      const Vector* values = terms.rows[term] + done;
#pragma GCC unroll 8
      for (int i = 0; i < kSums; ++i) sums[i] = MulAdd(weight, values[i], sums[i]);
    }
#pragma GCC unroll 8
    for (int i = 0; i < kSums; ++i) result[done + i] = sums[i];
  }
}

}  // namespace gs::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
