#include "support/resampler.hpp"

#include <algorithm>
#include <cmath>

namespace gpuscale::test {
namespace {

// A sample right on the kernel's end has none, but for rounding.
bool counts(double weight) { return std::abs(weight) > 1e-11; }

}  // namespace

Resampler::Resampler(const Sites& from, const Sites& to, const Kernel& kernel,
                     const Framing& framing)
    : across_(axis_taps(from.x, framing.transposed ? to.y : to.x, kernel, framing.across)),
      down_(axis_taps(from.y, framing.transposed ? to.x : to.y, kernel, framing.down)),
      transposed_(framing.transposed) {}

template <class Add>
Grid<double> Resampler::gather(const Grid<double>& source, double start, Add add) const {
  const auto columns = static_cast<int>(across_.size());
  const auto rows = static_cast<int>(down_.size());
  Grid<double> output(transposed_ ? rows : columns, transposed_ ? columns : rows);
  std::vector<double> row(source.width);
  for (int y = 0; y < rows; ++y) {
    std::fill(row.begin(), row.end(), start);
    for (size_t tap = 0; tap < down_[y].weights.size(); ++tap) {
      const double weight = down_[y].weights[tap];
      const double* const source_row = &source.at(0, down_[y].sample(tap));
      for (size_t x = 0; x < row.size(); ++x) row[x] = add(row[x], weight, source_row[x]);
    }
    for (int x = 0; x < columns; ++x) {
      double total = start;
      for (size_t tap = 0; tap < across_[x].weights.size(); ++tap) {
        total = add(total, across_[x].weights[tap], row[across_[x].sample(tap)]);
      }
      (transposed_ ? output.at(y, x) : output.at(x, y)) = total;
    }
  }
  return output;
}

Grid<double> Resampler::sums(const Grid<double>& source) const {
  return gather(source, 0,
                [](double total, double weight, double value) { return total + weight * value; });
}

Grid<double> Resampler::least(const Grid<double>& source) const {
  return gather(source, HUGE_VAL, [](double total, double weight, double value) {
    return counts(weight) ? std::min(total, value) : total;
  });
}

Grid<double> Resampler::greatest(const Grid<double>& source) const {
  return gather(source, -HUGE_VAL, [](double total, double weight, double value) {
    return counts(weight) ? std::max(total, value) : total;
  });
}

bool Resampler::blends() const {
  const auto has_several = [](const Taps& taps) {
    return std::ranges::count_if(taps.weights, counts) > 1;
  };
  return std::ranges::any_of(across_, has_several) || std::ranges::any_of(down_, has_several);
}

bool resamples(const Description& source, const Kernel& kernel, const Framing& framing,
               bool mixes) {
  const auto blends = [&](size_t from, size_t to) {
    return Resampler({source, from}, {framing.inner, to}, kernel, framing).blends();
  };
  const Format& output = *framing.inner.format;
  const size_t chroma = source.format->colour_channels() - 1;
  return blends(0, 0) || (mixes && blends(chroma, 0)) ||
         (output.family != Family::kGray && blends(chroma, output.colour_channels() - 1));
}

}  // namespace gpuscale::test
