#include "cuda/tensor/curve_tables.hpp"

#include <algorithm>
#include <cmath>

#include "colour/curves.hpp"

namespace gs::cuda {
namespace {

template <class Curve>
Line line_between(Curve curve, double start, double end, bool is_exact_at_start) {
  const double first = curve(start);
  const double rise = curve(end) - first;
  // Moving the chord halfway to the curve halves its error.
  const double shift = is_exact_at_start ? 0 : (curve((start + end) / 2) - first - rise / 2) / 2;
  const double slope = rise / (end - start);
  return {static_cast<float>(first + shift - slope * start), static_cast<float>(slope)};
}

// Black stays black.
template <class Curve>
std::vector<Line> lines_by_position(Curve curve) {
  std::vector<Line> lines{{static_cast<float>(curve(kFirstPosition)), 0}};
  for (int byte = 1; byte < kSdrLines - 1; ++byte)
    lines.push_back(line_between(curve, byte - 0.5, byte + 0.5, byte == 1));
  lines.push_back({static_cast<float>(curve(kFirstPosition + kPositionRange)), 0});
  return lines;
}

double root_of_pq_light(double signal) {
  return signal == 0 ? 0 : std::exp2(log2_of_pq_light(std::min(signal, 1.0)) / 2);
}

std::vector<Line> make_pq_lines(int segments) {
  const double width = 1.0 / segments;
  std::vector<Line> lines;
  for (int index = 0; index <= segments; ++index)
    lines.push_back(line_between(root_of_pq_light, index * width, (index + 1) * width, index == 0));
  return lines;
}

}  // namespace

const std::vector<Line>& pq_lines(int segments) {
  static const std::vector<Line> coarse = make_pq_lines(kCoarsePqSegments);
  static const std::vector<Line> fine = make_pq_lines(kFinePqSegments);
  return segments == kCoarsePqSegments ? coarse : fine;
}

bool suits_coarse_pq_lines(const ToneMap& tone) { return tone.exponent > 1 / 2.41F; }

bool suits_sdr_lines(const ToneMap& tone) { return tone.toe.unit * kPositionsInAShare > 2; }

std::vector<Line> sdr_lines(const ToneMap& tone) {
  static const std::vector<Line> pq = lines_by_position([](double position) {
    return root_of_pq_light((position - kFirstPosition) / kPositionRange);
  });
  const std::vector<Line> shares = lines_by_position([&](double position) {
    const double toes = (position - kPositionOfNoShare) / kPositionsInAShare / tone.toe.unit;
    const double log = log2_with_toe(static_cast<float>(toes)) + tone.toe.log2_of_unit;
    return std::exp2(log * tone.exponent);
  });
  std::vector<Line> both;
  for (int byte = 0; byte < kSdrLines; ++byte) both.insert(both.end(), {pq[byte], shares[byte]});
  return both;
}

}  // namespace gs::cuda
