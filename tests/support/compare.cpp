#include "support/compare.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <sstream>

namespace gpuscale::test {
namespace {

// The samples of one channel that are out of bounds. Their box tells an edge from a tile.
class Faults {
 public:
  void add(int x, int y, double actual, double expected) {
    const Sample sample{x, y, actual, expected};
    if (count_++ == 0 || sample.error() > worst_.error()) worst_ = sample;
    left_ = std::min(left_, x);
    right_ = std::max(right_, x);
    top_ = std::min(top_, y);
    bottom_ = std::max(bottom_, y);
  }

  void report(std::ostream& out, const Channel& channel, double bound) const {
    if (count_ == 0) return;
    out << "channel " << channel.name << " (plane " << channel.plane << "): " << count_
        << " samples are off by more than " << bound << ", in columns " << left_ << ".." << right_
        << " and rows " << top_ << ".." << bottom_ << "; the worst, at (" << worst_.x << ", "
        << worst_.y << "), is " << worst_.actual << " for " << worst_.expected << '\n';
  }

 private:
  struct Sample {
    int x;
    int y;
    double actual;
    double expected;

    double error() const { return std::abs(actual - expected); }
  };

  size_t count_ = 0;
  Sample worst_{};
  int left_ = INT_MAX;
  int right_ = 0;
  int top_ = INT_MAX;
  int bottom_ = 0;
};

}  // namespace

template <class Actual, class Expected>
std::optional<std::string> find_mismatch(const BasicPicture<Actual>& actual,
                                         const BasicPicture<Expected>& expected, double bound) {
  const Description& description = expected.description;
  std::ostringstream report;
  report.precision(8);
  if (actual.description.format != description.format ||
      actual.description.width != description.width ||
      actual.description.height != description.height) {
    report << "the picture is " << actual.description << ", not " << description;
    return report.str();
  }

  const auto clamped = [is_float = description.format->is_float(),
                        max_code = description.format->max_code()](double value) {
    return is_float ? value : std::clamp<double>(value, 0, max_code);
  };
  for (size_t channel = 0; channel < actual.channels.size(); ++channel) {
    Faults faults;
    for (int y = 0; y < actual.channels[channel].height; ++y) {
      for (int x = 0; x < actual.channels[channel].width; ++x) {
        const double got = clamped(actual.channels[channel].at(x, y));
        const double wanted = clamped(expected.channels[channel].at(x, y));
        const double error = std::abs(got - wanted);
        if (error > bound || std::isnan(error)) faults.add(x, y, got, wanted);
      }
    }
    faults.report(report, description.format->channels[channel], bound);
  }
  if (report.view().empty()) return std::nullopt;
  return report.str();
}

double mean_difference(const Picture& actual, const Picture& expected) {
  if (actual.description.width != expected.description.width ||
      actual.description.height != expected.description.height)
    return INFINITY;
  double sum = 0;
  double count = 0;
  for (size_t channel = 0; channel < actual.channels.size(); ++channel) {
    const std::vector<float>& samples = actual.channels[channel].samples;
    for (size_t i = 0; i < samples.size(); ++i, ++count)
      sum += std::abs(samples[i] - expected.channels.at(channel).samples.at(i));
  }
  return sum / count;
}

template std::optional<std::string> find_mismatch(const Picture&, const Picture&, double);
template std::optional<std::string> find_mismatch(const Picture&, const ExactPicture&, double);
template std::optional<std::string> find_mismatch(const ExactPicture&, const ExactPicture&, double);

}  // namespace gpuscale::test
