// The linear part of colour: ranges, depths and YUV matrices.
#pragma once

#include <array>

#include "image/image.hpp"

namespace gs {

// Three colour components, then alpha or a filler.
constexpr int kComponents = 4;
constexpr int kAlpha = 3;

// Where a channel's letter goes among them; -1 for a letter that carries no picture.
int component_of(char letter);

// A weighted sum of four inputs, and a constant.
struct Affine {
  std::array<double, kComponents> weights{};
  double constant = 0;
};

// Each component as a function of the inputs. Y, R, G, B and alpha run from 0 to 1, and U and V
// from -0.5 to 0.5. Grey is YUV with no chroma.
struct Signal {
  Family family = Family::kRgb;
  ColourTags tags;
  std::array<Affine, kComponents> components;
};

// What a float output's components are multiplied by, and what is then added.
struct Normalisation {
  std::array<double, kComponents> scale{1, 1, 1, 1};
  std::array<double, kComponents> offset{};

  bool operator==(const Normalisation&) const = default;
};

// The inputs are the source's components, as codes with the centre taken off. The fourth is opaque
// unless the source has the letter `fourth`.
Signal read_signal(const Image& source, char fourth);

// The inputs are R', G', B' and alpha.
Signal rgb_signal(bool is_opaque = false);

// Lays a premultiplied picture on an R'G'B' colour.
Signal premultiplied_over(const Signal& signal, const std::array<float, 3>& colour);

// These throw if a matrix that they need is not supported.
Signal to_rgb(const Signal& signal);
Signal convert_signal(const Signal& signal, const Image& output);

// What the source's first colour operation takes: R', G' and B', unless its matrix is not linear.
Signal for_colour_ops(const Signal& signal, const Image& source);

// The code that `output` stores for a channel's letter. `signal` is already converted for it.
Affine code_of(const Signal& signal, const Image& output, const Normalisation& normalisation,
               char letter);

}  // namespace gs
