// A picture's colour with no tag left open, and the way between its codes and R'G'B'.
#pragma once

#include "support/picture.hpp"
#include "support/primaries.hpp"

namespace gpuscale::test {

// Signals run from 0 to 1, or from -0.5 to 0.5 for chroma.
struct Levels {
  double zero;
  double span;

  double code(double signal) const { return zero + signal * span; }
  double signal(double code) const { return (code - zero) / span; }
};

struct Colour {
  static Colour of_source(const Description& source);
  static Colour of_output(const Description& source, const Description& output);

  Levels levels(size_t channel) const;

  // Between the signals of the colour channels and R'G'B'. Grey is the first of the three.
  Triple to_rgb(const Triple& signals) const;
  Triple from_rgb(const Triple& rgb) const;

  Triple luma_weights() const;
  bool has_nonlinear_matrix() const;
  bool has_light_of(const Colour& other) const;

  // Whether each colour channel is the same channel of `source`, in other levels at most.
  bool has_channels_of(const Colour& source) const;

  const Format* format;
  int matrix;
  bool full_range;
  int primaries;
  int transfer;
  int dolby_vision = 0;  // the profile, where it is applied
};

}  // namespace gpuscale::test
