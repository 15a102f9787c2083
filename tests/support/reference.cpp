#include "support/reference.hpp"

#include <algorithm>

#include "support/compare.hpp"
#include "support/framing.hpp"
#include "support/pipeline.hpp"
#include "support/resampler.hpp"

namespace gpuscale::test {
namespace {

Description with_overrides(Description source, const Settings& settings) {
  for (const auto& [name, value] : settings.options) {
    if (name.starts_with("in_")) source.tags.set(name.substr(3), value);
  }
  return source;
}

ExpectedPicture bars(const Description& output, const Colour& colour, const Settings& settings) {
  const auto [red, green, blue, alpha] = pad_colour(settings);
  Triple rgb = {red, green, blue};
  if (colour.transfer == GPUSCALE_TRANSFER_PQ || colour.transfer == GPUSCALE_TRANSFER_HLG) {
    const Triple light = Transfer(GPUSCALE_TRANSFER_BT709, colour.primaries).decode(rgb);
    rgb = Transfer(colour.transfer, colour.primaries).encode(light);
  }
  const Triple signals = colour.from_rgb(scaled(rgb, output.tags.premultiplied != 0 ? alpha : 1));
  const double fourth = output.format->has_alpha() ? alpha : 1;

  ExpectedPicture picture(output);
  for (size_t channel = 0; channel < picture.channels.size(); ++channel) {
    const double signal = channel < output.format->colour_channels() ? signals[channel] : fourth;
    std::ranges::fill(picture.channels[channel].samples,
                      Expected{colour.levels(channel).code(signal)});
  }
  return picture;
}

void paste(const ExpectedPicture& inner, int left, int top, ExpectedPicture& picture) {
  for (size_t index = 0; index < picture.channels.size(); ++index) {
    const Channel& channel = picture.description.format->channels[index];
    const Grid<Expected>& grid = inner.channels[index];
    for (int y = 0; y < grid.height; ++y) {
      std::copy_n(&grid.at(0, y), grid.width,
                  &picture.channels[index].at(left / channel.subsampling_x,
                                              top / channel.subsampling_y + y));
    }
  }
}

}  // namespace

ExactPicture reference_scale(const Picture& source, const Description& output,
                             const Kernel& kernel) {
  const Framing whole(source.description, output, Settings().with("interlaced=0"));
  ExactPicture result(output);
  for (size_t channel = 0; channel < result.channels.size(); ++channel) {
    const Grid<float>& codes = source.channels.at(channel);
    Grid<double> values(codes.width, codes.height);
    std::ranges::copy(codes.samples, values.samples.begin());
    result.channels[channel] =
        Resampler({source.description, channel}, {output, channel}, kernel, whole).sums(values);
  }
  return result;
}

ExpectedPicture reference_run(const Picture& source, const Description& output,
                              const Kernel& kernel, const Settings& settings) {
  Picture retagged = source;
  retagged.description = with_overrides(source.description, settings);
  const Framing framing(retagged.description, output, settings);
  const Colour colour = Colour::of_output(retagged.description, output);
  ExpectedPicture inner = Pipeline(retagged, colour, kernel, framing, settings).run();
  if (framing.inner == output) return inner;
  ExpectedPicture picture = bars(output, colour, settings);
  paste(inner, framing.left, framing.top, picture);
  return picture;
}

ExactPicture exact_values(const ExpectedPicture& expected) {
  ExactPicture picture(expected.description);
  for (size_t channel = 0; channel < picture.channels.size(); ++channel) {
    std::ranges::transform(expected.channels[channel].samples,
                           picture.channels[channel].samples.begin(), &Expected::exact);
  }
  return picture;
}

std::optional<std::string> find_error(const Picture& actual, const ExpectedPicture& expected) {
  ExactPicture nearest(expected.description);
  for (size_t channel = 0; channel < nearest.channels.size(); ++channel) {
    std::vector<double>& samples = nearest.channels[channel].samples;
    for (size_t i = 0; i < samples.size(); ++i) {
      const auto [exact, below, above] = expected.channels[channel].samples[i];
      samples[i] = std::clamp<double>(actual.channels.at(channel).samples.at(i), exact - below,
                                      exact + above);
    }
  }
  return find_mismatch(actual, nearest, error_bound(*expected.description.format));
}

}  // namespace gpuscale::test
