// The kinds of source that the pixel kernel takes. Each resamples a tile of every channel, and
// mixes them into the lanes.
#pragma once

#include "cuda/kernels/lanes.cuh"
#include "cuda/kernels/strip.cuh"

namespace gs::cuda {

constexpr int kPixels = Lanes<2>::kPixels;

GS_INLINE void set_to_bias(const PassJob& job, Lanes<2>& lanes) {
#pragma unroll
  for (int i = 0; i < kLanes * kPixels; ++i)
    lanes.at[i / kPixels][i % kPixels] = job.bias[i / kPixels];
}

// To the first `kMixed` lanes.
template <int kMixed, int kChannels>
GS_INLINE void mix_in(const PassJob& job, int first_channel, const Tile (&tiles)[kChannels],
                      Lanes<2>& lanes) {
#pragma unroll
  for (int term = 0; term < kChannels * kMixed * kPixels; ++term) {
    const int channel = term / (kMixed * kPixels);
    const int lane = term / kPixels % kMixed;
    const int i = term % kPixels;
    lanes.at[lane][i] +=
        job.mix[first_channel + channel][lane] * tiles[channel].at(i / kQuad, i % kQuad);
  }
}

// Luma and the bias count alike in the first three lanes, and the fourth is its bias alone.
GS_INLINE void mix_yuv(const PassJob& job, const Tile (&luma)[1], const Tile (&chroma)[2],
                       Lanes<2>& lanes) {
#pragma unroll
  for (int i = 0; i < kPixels; ++i) {
    const float grey = job.bias[0] + job.mix[0][0] * luma[0].at(i / kQuad, i % kQuad);
    lanes.at[0][i] = lanes.at[1][i] = lanes.at[2][i] = grey;
    lanes.at[3][i] = job.bias[3];
  }
  mix_in<kLanes - 1>(job, 1, chroma, lanes);
}

// What the sources in planes have in common.
template <class Sample, Precision kPrecision>
class FirstAndPair {
 public:
  GS_INLINE FirstAndPair(const PassJob& job, const StripPlace& place)
      : first_(job.first, place), pair_(job.pair, place) {}

 protected:
  template <class Use>
  static GS_INLINE void with_pair_reader(const PassJob& job, Use use) {
    if (job.pair_gap != 0) return use(TwoPlanes<Sample>(job.pair.shared, job.pair_gap));
    use(Unpacker<Sample, 2>(job.pair.shared));
  }

  GS_INLINE void resample(const PassJob& job, int turn, Tile (&first)[1], Tile (&pair)[2]) const {
    const StripTile<kPrecision> of_pair(job.pair, pair_, turn);
    with_pair_reader(job, [&](const auto& reader) { of_pair.template compute<2>(reader, pair); });
    const StripTile<kPrecision> of_first(job.first, first_, turn);
    of_first.template compute<3>(Unpacker<Sample, 1>(job.first.shared), first);
  }

  StripStart first_;
  StripStart pair_;
};

template <class Sample, Precision kPrecision>
struct Yuv : FirstAndPair<Sample, kPrecision> {
  using FirstAndPair<Sample, kPrecision>::FirstAndPair;

  GS_INLINE void compute(const PassJob& job, int turn, Lanes<2>& lanes) const {
    Tile luma[1];
    Tile chroma[2];
    this->resample(job, turn, luma, chroma);
    mix_yuv(job, luma, chroma, lanes);
  }
};

// The same where only chroma is enlarged. There is so little to do that choices would take most of
// the time.
template <class Sample, Precision kPrecision>
struct UnscaledYuv : FirstAndPair<Sample, kPrecision> {
  using FirstAndPair<Sample, kPrecision>::FirstAndPair;

  GS_INLINE void compute(const PassJob& job, int turn, Lanes<2>& lanes) const {
    const StripTile<kPrecision> of_luma(job.first, this->first_, turn);
    const StripTile<kPrecision> of_chroma(job.pair, this->pair_, turn);
    Tile luma[1];
    Tile chroma[2];
    this->with_pair_reader(job, [&](const auto& reader) {
      of_chroma.take_one_step(reader, chroma);
      of_luma.copy(Unpacker<Sample, 1>(job.first.shared), luma);
    });
    mix_yuv(job, luma, chroma, lanes);
  }
};

// All three reads, in any mix.
template <class Sample, Precision kPrecision>
class Planes : FirstAndPair<Sample, kPrecision> {
 public:
  GS_INLINE Planes(const PassJob& job, const StripPlace& place)
      : FirstAndPair<Sample, kPrecision>(job, place), last_(job.last, place) {}

  GS_INLINE void compute(const PassJob& job, int turn, Lanes<2>& lanes) const {
    Tile first[1];
    Tile pair[2];
    Tile last[1];
    this->resample(job, turn, first, pair);
    const StripTile<kPrecision> of_last(job.last, last_, turn);
    of_last.template compute<1>(Unpacker<Sample, 1>(job.last.shared), last);
    set_to_bias(job, lanes);
    mix_in<kLanes>(job, 0, first, lanes);
    mix_in<kLanes>(job, 1, pair, lanes);
    mix_in<kLanes>(job, 3, last, lanes);
  }

 private:
  StripStart last_;
};

// One plane of three or four channels.
template <class Sample, Precision kPrecision>
class Packed {
 public:
  GS_INLINE Packed(const PassJob& job, const StripPlace& place) : first_(job.first, place) {}

  GS_INLINE void compute(const PassJob& job, int turn, Lanes<2>& lanes) const {
    if (job.first.shared.pixel_bytes == 3) return compute<3>(job, turn, lanes);
    compute<4>(job, turn, lanes);
  }

 private:
  template <int kChannels>
  GS_INLINE void compute(const PassJob& job, int turn, Lanes<2>& lanes) const {
    Tile tiles[kChannels];
    const StripTile<kPrecision> of_first(job.first, first_, turn);
    of_first.template compute<1>(Unpacker<Sample, kChannels>(job.first.shared), tiles);
    set_to_bias(job, lanes);
    mix_in<kLanes>(job, 0, tiles, lanes);
  }

  StripStart first_;
};

}  // namespace gs::cuda
