#include "support/weights.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gpuscale::test {
namespace {

// How far across its block of luma samples a chroma sample lies: 0 on the first, 1 on the last.
struct Siting {
  double x;
  double y;
};

Siting siting_of(const Description& description) {
  switch (description.chroma_loc) {
    case GPUSCALE_CHROMA_LOC_LEFT:
      return {0, 0.5};
    case GPUSCALE_CHROMA_LOC_CENTER:
      return {0.5, 0.5};
    case GPUSCALE_CHROMA_LOC_TOP_LEFT:
      return {0, 0};
    case GPUSCALE_CHROMA_LOC_TOP:
      return {0.5, 0};
    case GPUSCALE_CHROMA_LOC_BOTTOM_LEFT:
      return {0, 1};
    case GPUSCALE_CHROMA_LOC_BOTTOM:
      return {0.5, 1};
    case GPUSCALE_CHROMA_LOC_UNTAGGED:
      break;
  }
  return {description.format->is_jpeg() ? 0.5 : 0, 0.5};
}

Axis sited_axis(int luma_length, int subsampling, double siting) {
  return {luma_length, subsampling, 0.5 + siting * (subsampling - 1)};
}

// The samples that one output sample may draw on: the readable ones, of one field if interlaced.
struct Run {
  int first;
  int count;
  int stride;
};

Run readable_run(const Axis& source, const Mapping& mapping, int output_sample) {
  auto first = static_cast<int>(std::floor(mapping.readable.start / source.subsampling));
  const auto end = static_cast<int>(std::ceil(mapping.readable.end() / source.subsampling));
  if (!mapping.interlaced) return {first, end - first, 1};
  // A lone row has to serve both fields.
  if ((first + output_sample + mapping.swaps_fields) % 2 != 0 && first + 1 < end) ++first;
  return {first, (end - first + 1) / 2, 2};
}

// Where an output sample lies in the run, whose sample k covers [k, k + 1). Everything but the one
// division is exact, so a position on a boundary comes out exactly on it.
double run_position(const Axis& source, const Run& run, const Axis& output, const Mapping& mapping,
                    int sample) {
  const double spacing = source.subsampling * run.stride;
  const double run_start = source.position(run.first) - spacing / 2;
  const double along =
      mapping.reversed ? output.luma_length - output.position(sample) : output.position(sample);
  return (along * mapping.shown.length + (mapping.shown.start - run_start) * output.luma_length) /
         (output.luma_length * spacing);
}

// As if the source had no edges. `step` is the distance between output samples.
Taps unbounded_taps(const Kernel& kernel, double position, double step) {
  if (kernel.shape == Kernel::Shape::kNearest) return {static_cast<int>(std::floor(position)), {1}};

  const bool is_area = kernel.shape == Kernel::Shape::kArea;
  const double widening = std::max(step, 1.0);
  const double reach = is_area ? step / 2 : kernel.lobes * widening;
  const double low = position - reach;
  const double high = position + reach;
  Taps taps{static_cast<int>(std::floor(low)), {}};
  for (int k = taps.first; k < high; ++k) {
    taps.weights.push_back(is_area ? std::min<double>(k + 1, high) - std::max<double>(k, low)
                                   : kernel((k + 0.5 - position) / widening));
  }
  return taps;
}

int mirror_then_clamp(int sample, int length) {
  const int mirrored = sample < 0 ? -1 - sample : std::min(sample, 2 * length - 1 - sample);
  return std::clamp(mirrored, 0, length - 1);
}

Taps fold_and_normalise(const Taps& unbounded, int length) {
  int first = length - 1;
  int last = 0;
  for (int k = unbounded.first; k <= unbounded.last(); ++k) {
    first = std::min(first, mirror_then_clamp(k, length));
    last = std::max(last, mirror_then_clamp(k, length));
  }
  const double sum = std::accumulate(unbounded.weights.begin(), unbounded.weights.end(), 0.0);
  Taps taps{first, std::vector<double>(last - first + 1)};
  for (int k = unbounded.first; k <= unbounded.last(); ++k) {
    const double weight = unbounded.weights[k - unbounded.first];
    taps.weights[mirror_then_clamp(k, length) - first] += weight / sum;
  }
  return taps;
}

}  // namespace

Axis horizontal_axis(const Description& description, size_t channel) {
  const int subsampling = description.format->channels[channel].subsampling_x;
  return sited_axis(description.width, subsampling, siting_of(description).x);
}

Axis vertical_axis(const Description& description, size_t channel) {
  const int subsampling = description.format->channels[channel].subsampling_y;
  return sited_axis(description.height, subsampling, siting_of(description).y);
}

double shrink_factor(const Axis& source, const Axis& output, const Mapping& mapping) {
  return mapping.shown.length * output.subsampling / (output.luma_length * source.subsampling);
}

std::vector<Taps> axis_taps(const Axis& source, const Axis& output, const Kernel& kernel,
                            const Mapping& mapping) {
  const double step = shrink_factor(source, output, mapping);
  std::vector<Taps> all;
  all.reserve(output.length());
  for (int sample = 0; sample < output.length(); ++sample) {
    const Run run = readable_run(source, mapping, sample);
    const double position = run_position(source, run, output, mapping, sample);
    const auto under = static_cast<int>(std::floor(position));
    const bool is_copy = step == 1 && position == under + 0.5;
    Taps taps = fold_and_normalise(
        is_copy ? Taps{under, {1}} : unbounded_taps(kernel, position, step), run.count);
    taps.first = run.first + taps.first * run.stride;
    taps.stride = run.stride;
    all.push_back(std::move(taps));
  }
  return all;
}

std::vector<Taps> axis_taps(const Axis& source, const Axis& output, const Kernel& kernel) {
  const Span whole{0, static_cast<double>(source.luma_length)};
  return axis_taps(source, output, kernel, {whole, whole});
}

}  // namespace gpuscale::test
