// Ways from YUV to R'G'B' that are no matrix. Their pixels come as Y + V, Y and Y + U, a form that
// every kernel for YUV can mix.
#pragma once

#include "colour/pixel_steps.hpp"

namespace gs {

constexpr int kMostPieces = 8;
constexpr int kMmrOrders = 3;
constexpr int kMmrTerms = 7;

// A quadratic about the start of its piece, where fp32 loses the least.
struct alignas(16) Piece {
  float start;
  float terms[3];
};

struct PiecewiseCurve {
  float lowest;
  float highest;
  int count;
  float borders[kMostPieces - 1];  // infinite past the last piece
  Piece pieces[kMostPieces];

  GS_INLINE float limited(float x) const { return real::clamp(x, lowest, highest); }

  template <bool kHasOnePiece>
  GS_INLINE float at(float x) const {
    int index = 0;
    if constexpr (!kHasOnePiece) {
      GS_UNROLL_FULLY
      for (const float border : borders) index += x >= border ? 1 : 0;
    }
    const float t = x - pieces[index].start;
    return real::saturate(pieces[index].terms[0] +
                          t * (pieces[index].terms[1] + t * pieces[index].terms[2]));
  }
};

// Multivariate multiple regression: powers of the three components and of their products.
struct alignas(16) Mmr {
  float terms[kMmrTerms][kMmrOrders];
  float constant;

  GS_INLINE float at(float y, float u, float v) const {
    const float inputs[kMmrTerms] = {y, u, v, y * u, y * v, u * v, y * u * v};
    float sum = constant;
    GS_UNROLL_FULLY
    for (int i = 0; i < kMmrTerms; ++i)
      sum += inputs[i] * (terms[i][0] + inputs[i] * (terms[i][1] + inputs[i] * terms[i][2]));
    return real::saturate(sum);
  }
};

// Dolby Vision's, for one frame: from the base layer's codes over 2^depth to three PQ signals.
struct Reshaping {
  PiecewiseCurve curves[3];
  Mmr chroma[2];
  alignas(16) float matrix[3][4];  // the last column is a constant
  bool has_mmr;

  GS_INLINE void mix(float y, float u, float v, float& r, float& g, float& b) const {
    const auto row = [&](int i) GS_INLINE_LAMBDA {
      return matrix[i][3] + matrix[i][0] * y + matrix[i][1] * u + matrix[i][2] * v;
    };
    r = row(0);
    g = row(1);
    b = row(2);
  }
};

template <class Pixels>
GS_INLINE void reshape(const Reshaping& own, Pixels& pixels) {
  const auto with_chroma = [&](auto chroma_at) GS_INLINE_LAMBDA {
    pixels.each([&own, chroma_at](float& r, float& g, float& b) GS_INLINE_LAMBDA {
      const float y = own.curves[0].limited(g);
      const float u = own.curves[1].limited(b - g + 0.5F);
      const float v = own.curves[2].limited(r - g + 0.5F);
      own.mix(own.curves[0].at<false>(y), chroma_at(0, y, u, v), chroma_at(1, y, u, v), r, g, b);
    });
  };
  if (own.has_mmr) {
    with_chroma([&own](int i, float y, float u, float v)
                    GS_INLINE_LAMBDA { return own.chroma[i].at(y, u, v); });
  } else if (own.curves[1].count == 1 && own.curves[2].count == 1) {
    with_chroma([&own](int i, float, float u, float v)
                    GS_INLINE_LAMBDA { return own.curves[1 + i].at<true>(i == 0 ? u : v); });
  } else {
    with_chroma([&own](int i, float, float u, float v)
                    GS_INLINE_LAMBDA { return own.curves[1 + i].at<false>(i == 0 ? u : v); });
  }
}

// The matrices of ITU-T H.273 whose luma is the signal of the true luminance.
struct ConstantLuminance {
  float red[2];  // the gains of a negative and a positive difference
  float blue[2];

  // A camera's curve is not the display's, so green is then found here, from the light of R, Y and
  // B. Otherwise it stays Y', and the primaries' matrix finds it.
  bool has_camera_curve;
  RgbMean green;
};

namespace bt709 {
constexpr float kAlpha = 1.09929683F;
constexpr float kBeta = 0.01805397F;
}  // namespace bt709

GS_INLINE float bt709_to_scene(float signal) {
  const float curved = real::pow((signal + (bt709::kAlpha - 1)) * (1 / bt709::kAlpha), 1 / 0.45F);
  return signal > 4.5F * bt709::kBeta ? curved : signal * (1 / 4.5F);
}

GS_INLINE float scene_to_bt709(float scene) {
  const float curved = bt709::kAlpha * real::pow(scene, 0.45F) - (bt709::kAlpha - 1);
  return scene > bt709::kBeta ? curved : scene * 4.5F;
}

template <class Pixels>
GS_INLINE void decode_constant_luminance(const ConstantLuminance own, Pixels& pixels) {
  pixels.each([own](float& r, float& g, float& b) GS_INLINE_LAMBDA {
    r = g + (r - g) * (r < g ? own.red[0] : own.red[1]);
    b = g + (b - g) * (b < g ? own.blue[0] : own.blue[1]);
  });
  if (!own.has_camera_curve) return;
  pixels.each([own](float& r, float& g, float& b) GS_INLINE_LAMBDA {
    const float green =
        scene_to_bt709(own.green(bt709_to_scene(r), bt709_to_scene(g), bt709_to_scene(b)));
    g = r == g && b == g ? g : green;  // a grey stays exactly neutral
  });
}

}  // namespace gs
