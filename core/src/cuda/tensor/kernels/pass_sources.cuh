// The sources of luma_and_chroma.cuh. They are like YuvToRgb, but know which pass they serve.
#pragma once

#include "cuda/tensor/kernels/sources.cuh"

namespace gs::cuda {

struct LumaPass {
  static constexpr int kChannels = 1;
};

struct ChromaPass {
  static constexpr int kChannels = 2;
};

// The first of the mix's two steps, which leaves luma's grey, U and V. YuvToRgb has both in one
// loop, or its kernels run out of registers.
GS_INLINE void mix_luma(const PassJob& job, const MmaTile (&luma)[1], const MmaTile (&chroma)[2],
                        PixelQuads<2>& quads) {
#pragma unroll
  for (int i = 0; i < kPixels; ++i) {
    quads.at[0][i] = job.bias[0] + job.mix[0][0] * luma[0].at(i / kQuad, i % kQuad);
    quads.at[1][i] = chroma[0].at(i / kQuad, i % kQuad);
    quads.at[2][i] = chroma[1].at(i / kQuad, i % kQuad);
  }
}

// Red has no U, and blue no V. The passes all do this alike.
GS_INLINE void mix_chroma(const PassJob& job, PixelQuads<2>& quads) {
  quads.each([&](float& r, float& g, float& b) {
    const float grey = r;
    const float u = g;
    const float v = b;
    r = grey + job.mix[2][0] * v;
    g = grey + job.mix[1][1] * u + job.mix[2][1] * v;
    b = grey + job.mix[1][2] * u;
  });
}

// From 4:2:0 to 4:2:0 of the same size. Each pass copies the plane that is on its own grid, and
// filters the other.
template <class Sample, Precision kPrecision>
class Unscaled420 {
 public:
  template <class Pass>
  GS_INLINE Unscaled420(Pass pass, const PassJob& job, const StripPlace& place) {
    const BandedRead& filtered = filtered_in(pass, job);
    columns_ = group_of(filtered.x, place.column_group);
    columns_.start = address_of(filtered.shared, columns_, place.buffer);
    rows_ = group_of(filtered.y, place.row_group);

    const BandedRead& copied = copied_in(pass, job);
    copied_ = address_of(copied.shared, group_of(copied.x, place.column_group), place.buffer) +
              group_of(copied.y, place.row_group).start;
  }

  template <class Pass>
  GS_INLINE void compute(Pass pass, const PassJob& job, PixelQuads<2>& quads) const {
    const StripTile<kPrecision> filtered(filtered_in(pass, job), columns_, rows_);
    const StripTile<kPrecision> copied(copied_in(pass, job), {copied_}, {});
    const RawWords luma_reader(job.first.shared);
    const Unpacker<Sample, 2> chroma_reader(job.pair.shared);
    MmaTile luma[1];
    MmaTile chroma[2];
    if constexpr (Pass::kChannels == 1) {
      filtered.take_one_step(chroma_reader, chroma);
      copied.copy(luma_reader, luma);
    } else {
      filtered.take_halving_steps(luma_reader, luma);
      copied.copy(chroma_reader, chroma);
    }
    mix_luma(job, luma, chroma, quads);
  }

  // `row_group` must be the one below the present one.
  template <class Pass>
  GS_INLINE void move_to(Pass pass, const PassJob& job, unsigned row_group) {
    rows_ = group_of(filtered_in(pass, job).y, row_group);
    copied_ += kGroup * copied_in(pass, job).shared.pitch;
  }

 private:
  template <class Pass>
  static GS_INLINE const BandedRead& filtered_in(Pass, const PassJob& job) {
    return Pass::kChannels == 1 ? job.pair : job.first;
  }

  template <class Pass>
  static GS_INLINE const BandedRead& copied_in(Pass, const PassJob& job) {
    return Pass::kChannels == 1 ? job.first : job.pair;
  }

  Group columns_;
  Group rows_;
  uint32_t copied_;  // this thread's address
};

// To a smaller size, with chroma in one plane.
template <class Sample, Precision kPrecision>
class ShrunkYuv : FirstAndPair<Sample, kPrecision> {
 public:
  template <class Pass>
  GS_INLINE ShrunkYuv(Pass, const PassJob& job, const StripPlace& place)
      : FirstAndPair<Sample, kPrecision>(job, place) {}

  template <class Pass>
  GS_INLINE void compute(Pass, const PassJob& job, PixelQuads<2>& quads) const {
    const StripTile<kPrecision> of_luma(job.first, this->first_);
    const StripTile<kPrecision> of_chroma(job.pair, this->pair_);
    const RawWords luma_reader(job.first.shared);
    const Unpacker<Sample, 2> chroma_reader(job.pair.shared);
    MmaTile luma[1];
    MmaTile chroma[2];
    constexpr bool kMakesLuma = Pass::kChannels == 1;
    if (kMakesLuma && job.halves) {
      of_chroma.filter_only_along(chroma_reader, chroma);
      of_luma.take_halving_steps(luma_reader, luma);
    } else {
      job.halves ? of_chroma.take_halving_steps(chroma_reader, chroma)
                 : of_chroma.template compute<2>(chroma_reader, chroma);
      of_luma.template compute<3>(luma_reader, luma);
    }
    mix_luma(job, luma, chroma, quads);
  }

  template <class Pass>
  GS_INLINE void move_to(Pass, const PassJob& job, unsigned row_group) {
    FirstAndPair<Sample, kPrecision>::move_to(job, row_group);
  }
};

}  // namespace gs::cuda
