#include "support/reference.hpp"

#include <algorithm>
#include <numeric>

#include "support/weights.hpp"

namespace gpuscale::test {
namespace {

void resample(const Grid<uint16_t>& source, const std::vector<Taps>& across,
              const std::vector<Taps>& down, Grid<double>& output) {
  std::vector<double> row(source.width);
  for (int y = 0; y < output.height; ++y) {
    std::fill(row.begin(), row.end(), 0.0);
    for (int k = down[y].first; k <= down[y].last(); ++k) {
      const double weight = down[y].weights[k - down[y].first];
      for (int x = 0; x < source.width; ++x) row[x] += weight * source.at(x, k);
    }
    for (int x = 0; x < output.width; ++x) {
      const std::vector<double>& weights = across[x].weights;
      output.at(x, y) =
          std::inner_product(weights.begin(), weights.end(), row.begin() + across[x].first, 0.0);
    }
  }
}

}  // namespace

ExactPicture reference_scale(const Picture& source, const Description& output,
                             const Kernel& kernel) {
  ExactPicture result(output);
  for (size_t channel = 0; channel < result.channels.size(); ++channel) {
    const auto taps_along = [&](auto axis) {
      return axis_taps(axis(source.description, channel), axis(output, channel), kernel);
    };
    resample(source.channels.at(channel), taps_along(horizontal_axis), taps_along(vertical_axis),
             result.channels[channel]);
  }
  return result;
}

}  // namespace gpuscale::test
