#include "plan/resample_stage.hpp"

#include <algorithm>
#include <utility>

#include "base/arithmetic.hpp"
#include "colour/conversion.hpp"
#include "colour/dither.hpp"
#include "colour/signal.hpp"

namespace gs {
namespace {

// Dropping bits leaves many values exactly between two codes. This keeps rounding errors from
// sending parts of a flat area different ways.
constexpr double kTieBreak = 0x1p-10;

// The output layers of one pass.
using Layers = std::vector<const Layer*>;

std::vector<Layers> group_layers(const Image& output) {
  std::vector<Layers> groups;
  for (const Layer& layer : output.format->layers) {
    const auto group = std::ranges::find_if(groups, [&](const Layers& others) {
      return layer.channels.size() == 1 && others[0]->channels.size() == 1 &&
             output.grid(layer) == output.grid(*others[0]);
    });
    (group != groups.end() ? *group : groups.emplace_back()).push_back(&layer);
  }
  return groups;
}

Recode to_recode(const Affine& code) {
  const auto& [red, green, blue, alpha] = code.weights;
  const double grey = red + green + blue;
  return {{static_cast<float>(red), static_cast<float>(blue)},
          std::abs(grey) < 1e-9 ? 0 : static_cast<float>(grey),
          static_cast<float>(alpha),
          static_cast<float>(code.constant)};
}

std::optional<ColourConversion> conversion_of(const Recipe& recipe) {
  Finish finish{recipe.lut, {}};
  if (recipe.background && !recipe.source.premultiplied) {
    const auto [red, green, blue] = signals_of(*recipe.background, recipe.output);
    finish.background = {{red, green, blue}};
  }
  if (recipe.converts_colour)
    return ColourConversion(recipe.source, recipe.output, recipe.tones, finish);
  return finish.lut || finish.background ? std::optional(ColourConversion(finish)) : std::nullopt;
}

// Whether the colour operations use the fourth channel up.
bool spends_fourth(const Recipe& recipe) {
  return recipe.source.holds_ink || (recipe.background && !recipe.source.premultiplied);
}

Signal signal_read_by(const Recipe& recipe) {
  const Image& source = recipe.source;
  const bool takes_alpha =
      source.holds_ink ? source.format->has('A') : recipe.output.has_alpha() || recipe.background;
  const Signal signal = read_signal(source, takes_alpha ? 'A' : 'X');
  if (!recipe.background || !source.premultiplied) return signal;
  return premultiplied_over(signal, signals_of(*recipe.background, source));
}

class StagePlanner {
 public:
  explicit StagePlanner(const Recipe& recipe)
      : recipe_(recipe),
        source_(recipe.source),
        output_(recipe.output),
        stage_{recipe, {}, conversion_of(recipe), dither_pattern(recipe.dither), {}},
        read_(signal_read_by(recipe)),
        written_(
            convert_signal(stage_.colour ? rgb_signal(spends_fourth(recipe)) : read_, output_)) {}

  ResampleStage build() && {
    for (const Layers& layers : group_layers(output_)) stage_.passes.push_back(make_pass(layers));
    return std::move(stage_);
  }

 private:
  Pass make_pass(const Layers& layers) {
    const PlaneGrid grid = output_.grid(*layers[0]);
    Pass pass = place_pass(layers, grid);

    std::array<Affine, kMaxChannels> channels{};
    int out_channel = 0;
    for (const Layer* layer : layers) {
      for (const char letter : layer->channels) channels[out_channel++] = output_code(letter);
    }
    if (stage_.colour) {
      std::ranges::transform(channels, pass.recodes, to_recode);
      const bool needs_alpha =
          std::ranges::any_of(pass.recodes, [](const Recode& recode) { return recode.alpha != 0; });
      channels = for_colour_ops(read_, source_).components;
      if (!needs_alpha && !spends_fourth(recipe_)) channels[kAlpha] = {};
    }

    for (out_channel = 0; out_channel < kMaxChannels; ++out_channel)
      pass.bias[out_channel] = static_cast<float>(channels[out_channel].constant);
    for (const Layer& layer : source_.format->layers) {
      // Weights must not ring, or they could be negative.
      const bool makes_weights = layers[0]->has('W') && layer.has('A');
      add_read(pass, channels, layer, grid,
               makes_weights ? Kernel{KernelShape::kBilinear, 1} : recipe_.kernel);
    }
    return pass;
  }

  Affine output_code(char letter) const {
    Affine code = code_of(written_, output_, recipe_.normalisation, letter);
    const SampleFormat& sample = output_.format->sample;
    if (stage_.dither.empty() && !sample.is_float() && sample.depth < source_.format->sample.depth)
      code.constant += kTieBreak;
    return code;
  }

  Pass place_pass(const Layers& layers, const PlaneGrid& grid) const {
    const Framing& framing = recipe_.framing;
    Pass pass;
    pass.width = ceil_div(framing.columns.count, grid.x.step);
    pass.height = ceil_div(framing.rows.count, grid.y.step);
    pass.step_x = grid.x.step;
    pass.step_y = grid.y.step;
    if (framing.view.transposed) {
      std::swap(pass.width, pass.height);
      std::swap(pass.step_x, pass.step_y);
    }

    Target& target = pass.target;
    target.sample = output_.format->sample;
    target.interleaved = layers[0]->channels.size() > 1;
    target.channels = static_cast<int>(std::max(layers.size(), layers[0]->channels.size()));
    std::ranges::transform(layers, target.planes, &Layer::plane);
    target.left = framing.columns.first / grid.x.step;
    target.top = framing.rows.first / grid.y.step;
    target.transposed = framing.view.transposed;
    return pass;
  }

  // Adds nothing if the output channels do not depend on the layer.
  void add_read(Pass& pass, const std::array<Affine, kMaxChannels>& channels, const Layer& layer,
                PlaneGrid grid, const Kernel& kernel) {
    Read read;
    bool is_needed = false;
    for (size_t channel = 0; channel < layer.channels.size(); ++channel) {
      const char letter = layer.channels[channel];
      if (component_of(letter) < 0 || letter == 'W') continue;
      for (int out_channel = 0; out_channel < kMaxChannels; ++out_channel) {
        read.mix[channel][out_channel] =
            static_cast<float>(channels[out_channel].weights[component_of(letter)]);
        is_needed |= read.mix[channel][out_channel] != 0;
      }
    }
    if (!is_needed) return;

    const View& view = recipe_.framing.view;
    int width = recipe_.framing.columns.count;
    int height = recipe_.framing.rows.count;
    if (view.transposed) {
      std::swap(grid.x, grid.y);
      std::swap(width, height);
    }
    read.plane = layer.plane;
    read.shape = source_.shape(layer);
    read.x_axis = axis_for(
        {source_.width, view.x, recipe_.readable.x, width, source_.grid(layer).x, grid.x}, kernel);
    read.y_axis = axis_for({source_.height, view.y, recipe_.readable.y, height,
                            source_.grid(layer).y, grid.y, field_order()},
                           kernel);
    if (stage_.axes[read.x_axis].taps > 1 || stage_.axes[read.y_axis].taps > 1) {
      read.antiring = static_cast<float>(recipe_.antiring);
      read.weighting = weighting_of(layer);
    }
    pass.reads[pass.read_count++] = read;
  }

  Weighting weighting_of(const Layer& layer) const {
    const size_t channel = layer.channels.find_first_of("AW");
    if (recipe_.least_alpha == 0 || channel == std::string::npos || layer.channels.size() == 1)
      return {};
    const SampleFormat& sample = source_.format->sample;
    const bool has_footroom = !sample.is_float() && source_.tags.range == GPUSCALE_RANGE_LIMITED;
    const int black = has_footroom ? 16 << (sample.depth - 8) : 0;
    return {static_cast<int>(channel), static_cast<float>(recipe_.least_alpha * sample.max_code()),
            static_cast<float>(black - sample.centre())};
  }

  FieldOrder field_order() const {
    if (!source_.is_interlaced()) return FieldOrder::kNone;
    return source_.fields == output_.fields ? FieldOrder::kSame : FieldOrder::kSwapped;
  }

  int axis_for(const AxisGeometry& geometry, const Kernel& kernel) {
    const std::pair key{geometry, kernel.shape};
    const auto index = std::ranges::find(axis_keys_, key) - axis_keys_.begin();
    if (index == std::ssize(axis_keys_)) {
      axis_keys_.push_back(key);
      Axis& axis = stage_.axes.emplace_back(make_axis(geometry, kernel, recipe_.antiring > 0));
      if (recipe_.needs_exact_sums() && axis.taps <= kMaxPlainSumTaps) make_sums_exact(axis);
    }
    return static_cast<int>(index);
  }

  const Recipe& recipe_;
  const Image& source_;
  const Image& output_;
  ResampleStage stage_;
  Signal read_;     // from the source's codes
  Signal written_;  // from those too, or from the results of the colour operations
  std::vector<std::pair<AxisGeometry, KernelShape>> axis_keys_;
};

}  // namespace

ResampleStage make_resample_stage(const Recipe& recipe) { return StagePlanner(recipe).build(); }

}  // namespace gs
