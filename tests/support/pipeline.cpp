#include "support/pipeline.hpp"

#include <algorithm>
#include <cmath>

#include "support/compare.hpp"

namespace gpuscale::test {
namespace {

constexpr double kLeastBoundedAlpha = 1.0 / 16;
constexpr double kLightLeeway = 1e-4;

const Kernel& bilinear() {
  static const Kernel kernel = Kernel::named("bilinear");
  return kernel;
}

Framing in_place(const Description& source, const Framing& framing) {
  Framing result(source, source, {});
  result.across.readable = framing.across.readable;
  result.down.readable = framing.down.readable;
  result.down.interlaced = framing.down.interlaced;
  return result;
}

bool mixes(const Colour& from, const Colour& to) {
  return !to.has_light_of(from) || !to.has_channels_of(from);
}

Colour as_decoded(const Description& source, const Colour& to) {
  Colour from = Colour::of_source(source);
  if (source.tags.dolby_vision == 0 || to.has_light_of(from)) return from;
  from.dolby_vision = source.tags.dolby_vision;
  from.primaries = GPUSCALE_PRIMARIES_BT2020;
  from.transfer = GPUSCALE_TRANSFER_PQ;
  return from;
}

// The middles of at most `most` equal parts of the pixels that a crop touches.
std::vector<int> places_in(const Mapping& mapping, int most) {
  const int first = static_cast<int>(mapping.readable.start);
  const int length =
      static_cast<int>(std::ceil(mapping.readable.start + mapping.readable.length)) - first;
  std::vector<int> places(std::min(length, most));
  for (size_t i = 0; i < places.size(); ++i)
    places[i] = first + static_cast<int>((2 * i + 1) * length / (2 * places.size()));
  return places;
}

Triple without_negatives(Triple light) {
  for (double& value : light) value = std::max(value, 0.0);
  return light;
}

// One grid stands for all three.
Triple triple_at(const std::vector<Grid<double>>& grids, size_t i) {
  return {grids[0].samples[i], grids[1 % grids.size()].samples[i], grids.back().samples[i]};
}

}  // namespace

Pipeline::Pipeline(const Picture& source, const Colour& to, const Kernel& kernel,
                   const Framing& framing, const Settings& settings)
    : from_(as_decoded(source.description, to)),
      to_(to),
      kernel_(kernel),
      framing_(framing),
      in_place_(in_place(source.description, framing)),
      antiring_(settings.number("antiring")),
      in_linear_light_(settings.number("linear") == 1 &&
                       from_.transfer != GPUSCALE_TRANSFER_LINEAR &&
                       resamples(source.description, kernel, framing, mixes(from_, to))) {
  const Format& format = *from_.format;
  for (size_t channel = 0; channel < format.channels.size(); ++channel) {
    const Grid<float>& codes = source.channels[channel];
    Layer layer{{source.description, channel}, {codes.width, codes.height}};
    std::ranges::transform(
        codes.samples, layer.values.samples.begin(),
        [levels = from_.levels(channel)](float code) { return levels.signal(code); });
    if (channel < format.colour_channels()) {
      colours_.push_back(std::move(layer));
    } else if (format.channels.back().name == to.format->channels.back().name) {
      fourth_ = std::move(layer);
    }
  }

  if (in_linear_light_ || !to.has_light_of(from_)) {
    const SourceLight light(from_);
    light_ = {light,
              {from_, to, source.description.tags.peak_nits, settings, measured_light(light)},
              {to.transfer, to.primaries}};
  }
  if (light_ || (format.is_float() && to.format->is_float())) {
    const std::vector<Layer> pixels = light_ ? decode_at_source_size(*light_) : colours_;
    Layer largest = pixels[0];
    for (const Layer& layer : pixels) {
      std::ranges::transform(
          layer.values.samples, largest.values.samples, largest.values.samples.begin(),
          [](double value, double other) { return std::max(std::abs(value), other); });
    }
    largest_ = std::move(largest);
    if (in_linear_light_) colours_ = pixels;
  }
  if (fourth_ && format.has_alpha() && source.description.tags.premultiplied == 0 &&
      resamples(source.description, kernel, framing, mixes(from_, to))) {
    weight_by(*fourth_);
  }
}

std::vector<Pipeline::Layer> Pipeline::decode_at_source_size(const Light& light) const {
  std::vector<Grid<double>> signals;
  signals.reserve(colours_.size());
  for (const Layer& layer : colours_) {
    signals.push_back(resample(layer, colours_[0].sites, in_place_));
  }
  std::vector<Layer> decoded(3, colours_[0]);
  for (size_t i = 0; i < signals[0].samples.size(); ++i) {
    const Triple rgb = light.source(triple_at(signals, i));
    for (size_t channel = 0; channel < 3; ++channel)
      decoded[channel].values.samples[i] = rgb[channel];
  }
  return decoded;
}

std::vector<Triple> Pipeline::measured_light(const SourceLight& light) const {
  std::vector<Triple> pixels;
  for (const int y : places_in(framing_.down, 128)) {
    for (const int x : places_in(framing_.across, 256)) {
      Triple signals{};
      for (size_t i = 0; i < colours_.size(); ++i) {
        const Channel& channel = from_.format->channels[i];
        signals[i] = colours_[i].values.at(x / channel.subsampling_x, y / channel.subsampling_y);
      }
      pixels.push_back(light(signals));
    }
  }
  return pixels;
}

void Pipeline::weight_by(const Layer& alpha) {
  const double least = from_.format->is_float() ? 0x1p-24 : 0x1p-12 / from_.format->max_code();
  for (Layer& colour : colours_) {
    Grid<double> weights =
        Resampler(alpha.sites, colour.sites, bilinear(), in_place_).sums(alpha.values);
    for (size_t i = 0; i < weights.samples.size(); ++i) {
      weights.samples[i] = std::max(weights.samples[i], least);
      colour.values.samples[i] *= weights.samples[i];
    }
    weights_.push_back({colour.sites, std::move(weights)});
  }
}

Grid<double> Pipeline::resample(const Layer& layer, const Sites& sites,
                                const Framing& framing) const {
  Grid<double> result = Resampler(layer.sites, sites, kernel_, framing).sums(layer.values);
  if (antiring_ == 0) return result;

  // The triangle is as wide as any kernel's central lobe.
  const Resampler box(layer.sites, sites, bilinear(), framing);
  const Grid<double> least = box.least(layer.values);
  const Grid<double> greatest = box.greatest(layer.values);
  for (size_t i = 0; i < result.samples.size(); ++i) {
    double& value = result.samples[i];
    value = std::lerp(value, std::clamp(value, least.samples[i], greatest.samples[i]), antiring_);
  }
  return result;
}

Grid<double> Pipeline::resample_colour(size_t channel, const Sites& sites,
                                       std::vector<bool>& faint) const {
  Grid<double> result = resample(colours_[channel], sites, framing_);
  if (weights_.empty()) return result;
  const Grid<double> weights = resample(weights_[channel], sites, framing_);
  for (size_t i = 0; i < result.samples.size(); ++i) {
    if (weights.samples[i] < kLeastBoundedAlpha) faint[i] = true;
    if (weights.samples[i] != 0) result.samples[i] /= weights.samples[i];
  }
  return result;
}

std::array<Expected, 3> Pipeline::convert(const Triple& resampled, double largest) const {
  if (!light_) {
    const Triple signals = to_.from_rgb(from_.to_rgb(resampled));
    return {{{signals[0]}, {signals[1]}, {signals[2]}}};
  }
  const Triple light =
      light_->change(in_linear_light_ ? without_negatives(resampled) : light_->source(resampled));
  const Triple exact = to_.from_rgb(light_->output_transfer.encode(light));
  std::array<Expected, 3> result = {{{exact[0]}, {exact[1]}, {exact[2]}}};

  const double leeway =
      kLightLeeway * std::max(light_->change.tone_mapped(largest), std::ranges::max(light));
  for (int corner = 0; corner < 8; ++corner) {
    Triple moved = light;
    for (size_t i = 0; i < 3; ++i) moved[i] += (corner >> i & 1) != 0 ? leeway : -leeway;
    const Triple signals = to_.from_rgb(light_->output_transfer.encode(moved));
    for (size_t i = 0; i < 3; ++i) {
      result[i].below = std::max<float>(result[i].below, exact[i] - signals[i]);
      result[i].above = std::max<float>(result[i].above, signals[i] - exact[i]);
    }
  }
  return result;
}

void Pipeline::make_colours(const std::vector<size_t>& channels, ExpectedPicture& output) const {
  const Sites sites(output.description, channels[0]);
  const size_t count = output.channels[channels[0]].samples.size();
  const bool is_mixed = light_ || mixes(from_, to_);

  std::vector<bool> faint(count);
  std::vector<Grid<double>> resampled;
  resampled.reserve(colours_.size());
  for (size_t channel = 0; channel < colours_.size(); ++channel) {
    const bool is_needed = is_mixed || std::ranges::count(channels, channel) != 0;
    resampled.push_back(is_needed ? resample_colour(channel, sites, faint) : Grid<double>(0, 0));
  }
  Grid<double> largest(0, 0);
  if (largest_) {
    largest = Resampler(largest_->sites, sites, kernel_, framing_).greatest(largest_->values);
  }

  const std::array<Levels, 3> levels = {to_.levels(0), to_.levels(1), to_.levels(2)};
  for (size_t i = 0; i < count; ++i) {
    const double nearby = largest_ ? largest.samples[i] : 0;
    std::array<Expected, 3> signals;
    if (is_mixed) signals = convert(triple_at(resampled, i), nearby);
    for (const size_t channel : channels) {
      const Expected signal = is_mixed ? signals[channel] : Expected{resampled[channel].samples[i]};
      const double extra = faint[i] ? HUGE_VAL : float_leeway(light_ ? 0 : nearby, signal.exact);
      output.channels[channel].samples[i] = {
          levels[channel].code(signal.exact),
          static_cast<float>(signal.below * levels[channel].span + extra),
          static_cast<float>(signal.above * levels[channel].span + extra)};
    }
  }
}

double Pipeline::float_leeway(double nearby, double value) const {
  if (!to_.format->is_float()) return 0;
  return error_bound(*to_.format) * (std::max({1.0, nearby, std::abs(value)}) - 1);
}

ExpectedPicture Pipeline::run() const {
  ExpectedPicture output(framing_.inner);
  const Format& format = *to_.format;
  if (format.family == Family::kGray) {
    make_colours({0}, output);
  } else if (Sites(framing_.inner, 0) == Sites(framing_.inner, 1)) {
    make_colours({0, 1, 2}, output);
  } else {
    make_colours({0}, output);
    make_colours({1, 2}, output);
  }
  if (format.channels.size() == format.colour_channels()) return output;

  std::vector<Expected>& fourth = output.channels.back().samples;
  const double max_code = format.max_code();
  std::ranges::fill(fourth, Expected{max_code});
  if (fourth_) {
    std::ranges::transform(resample(*fourth_, {framing_.inner, 0}, framing_).samples,
                           fourth.begin(),
                           [&](double signal) { return Expected{signal * max_code}; });
  }
  return output;
}

}  // namespace gpuscale::test
