// Takes one channel from its grid to another.
#pragma once

#include <vector>

#include "support/framing.hpp"

namespace gpuscale::test {

// Where a channel's samples lie.
struct Sites {
  Sites(const Description& description, size_t channel)
      : x(horizontal_axis(description, channel)), y(vertical_axis(description, channel)) {}

  bool operator==(const Sites&) const = default;

  Axis x;
  Axis y;
};

class Resampler {
 public:
  Resampler(const Sites& from, const Sites& to, const Kernel& kernel, const Framing& framing);

  Grid<double> sums(const Grid<double>& source) const;

  // Of the samples that have any weight.
  Grid<double> least(const Grid<double>& source) const;
  Grid<double> greatest(const Grid<double>& source) const;

  // Whether any output sample draws on more than one.
  bool blends() const;

 private:
  template <class Add>
  Grid<double> gather(const Grid<double>& source, double start, Add add) const;

  std::vector<Taps> across_;
  std::vector<Taps> down_;
  bool transposed_;
};

// Whether luma or chroma samples do more than change places. Where the job `mixes` channels, chroma
// is also brought to the luma's sites.
bool resamples(const Description& source, const Kernel& kernel, const Framing& framing, bool mixes);

}  // namespace gpuscale::test
